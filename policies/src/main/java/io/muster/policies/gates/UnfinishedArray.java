package io.muster.policies.gates;

import static io.muster.policies.facts.ElementState.ACTIVE;
import static io.muster.policies.facts.ElementState.CANCELLED;
import static io.muster.policies.facts.ElementState.FAILED;
import static io.muster.policies.facts.ElementState.PENDING;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.Text;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.ArraySummary;
import io.muster.policies.facts.ElementState;
import io.muster.policies.facts.Elements;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.ledger.Charge;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.StartOrder;
import io.muster.policies.status.Change;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * An array that has not ended: its progress, and its elements that are jobs at present.
 *
 * <p>Each change of the progress is logged just before the change of the element that causes it. A commit never ends
 * between the two, so the stored progress and the stored elements always agree.
 */
final class UnfinishedArray {
    private static final int MAX_INDEXES_SHOWN = 10;
    private static final Set<ElementState> ONLY_PENDING = EnumSet.of(PENDING);

    final Job job;

    /** Every element that is a job and has not ended. One that is held by itself is in none of the next three sets. */
    final Set<Job> active = new LinkedHashSet<>();

    /** The elements that wait for the array's limit, or because the array is held. */
    final NavigableSet<Job> held = new TreeSet<>(StartOrder.BY_ARRIVAL);

    /** The elements that have passed the gate and wait for workers. */
    final NavigableSet<Job> admitted = new TreeSet<>(StartOrder.BY_ARRIVAL);

    final Set<Job> running = new LinkedHashSet<>();

    /** The speculative copies that run. Each counts toward the limit. */
    final Set<Job> copies = new LinkedHashSet<>();

    /** The positions of the elements that other jobs began to wait for while they were pending. */
    final Set<Integer> awaited = new LinkedHashSet<>();

    /** Whether the array has passed the gates before this one, so that its elements may start. */
    boolean isOpen;

    /** How many elements should wait, as of the latest review. */
    int window;

    private final ChangeLog changes;
    private ArrayProgress progress;

    /** No element before this position is pending. */
    private int cursor;

    UnfinishedArray(Job job, ArrayProgress progress, ChangeLog changes) {
        this.job = job;
        this.progress = progress;
        this.changes = changes;
    }

    ArrayProgress progress() {
        return progress;
    }

    int limit() {
        return requireNonNullElse(Elements.of(job.submission()).limit(), Integer.MAX_VALUE);
    }

    /** How many more elements the limit lets through. It is negative after the limit has been lowered. */
    int room() {
        return limit() - admitted.size() - running.size() - copies.size();
    }

    @Nullable
    Outcome stop() {
        return progress.summary().stop();
    }

    boolean hasStarted() {
        return progress.summary().hasStarted();
    }

    boolean hasPending() {
        return progress.count(PENDING) > 0;
    }

    int nextPending() {
        cursor = progress.next(ONLY_PENDING, cursor);
        return cursor;
    }

    int positionOf(Job element) {
        return (int) (element.arrival() - Elements.firstArrival(job.submission()));
    }

    /** An element that is reopened brings its earlier attempts, whose time is added again when it ends. */
    void activate(Job element) {
        int position = positionOf(element);
        progress = progress.with(position, ACTIVE);
        ArraySummary summary = element.record().attempts().isEmpty()
                ? progress.summary()
                : Charge.plusBusy(progress.summary(), element.record(), -1);
        progress = progress.with(
                summary.exitCode() != null && progress.count(FAILED) == 0 ? summary.withExitCode(null) : summary);
        active.add(element);
        awaited.remove(position);
        log(List.of(ArrayProgress.pageOf(position)));
    }

    void start(long now) {
        progress = progress.with(progress.summary().withStart(now));
        changes.add(new Change.OfArray(job.record(), progress, List.of(), true));
    }

    void ended(Job element) {
        JobRecord record = element.record();
        ElementState state = ElementState.of(record.state());
        ArraySummary summary = Charge.plusBusy(progress.summary(), record, 1);
        Integer code = requireNonNull(record.outcome()).exitCode();
        if (state == FAILED && code != null && code > requireNonNullElse(summary.exitCode(), 0)) {
            summary = summary.withExitCode(code);
        }
        progress = progress.with(positionOf(element), state).with(summary);
        log(List.of(ArrayProgress.pageOf(positionOf(element))));
    }

    /** Cancels the pending elements, without creating them. */
    void stop(Outcome outcome) {
        List<Integer> pages = new ArrayList<>();
        progress = progress.withEach(state -> state == PENDING ? CANCELLED : state, pages)
                .with(progress.summary().withStop(outcome, true));
        log(pages);
    }

    /** Makes every element that failed or was cancelled pending again. */
    void retryFailed() {
        List<Integer> pages = new ArrayList<>();
        progress = progress.withEach(state -> state.hasFailed() ? PENDING : state, pages)
                .with(progress.summary().withStop(null, false).withExitCode(null));
        cursor = 0;
        log(pages);
    }

    void reopen() {
        progress = progress.with(progress.summary().reopened());
        log(List.of());
    }

    /** A repair of the store may have ended or removed elements without the array. They count as failed. */
    void failMissingElements() {
        if (progress.count(ACTIVE) == active.size()) {
            return;
        }
        Set<Integer> present = new LinkedHashSet<>();
        active.forEach(element -> present.add(positionOf(element)));
        for (int position : progress.positions(EnumSet.of(ACTIVE), 0).toArray()) {
            if (!present.contains(position)) {
                progress = progress.with(position, FAILED);
                log(List.of(ArrayProgress.pageOf(position)));
            }
        }
    }

    /** How the array has ended. No element may be pending or active. */
    Outcome outcome() {
        Outcome stop = stop();
        if (stop != null) {
            return stop;
        }
        if (progress.count(FAILED) > 0) {
            return new Outcome(
                    Outcome.Reason.TASK_FAILED,
                    describe(FAILED, "failed"),
                    progress.summary().exitCode(),
                    null);
        }
        if (progress.count(CANCELLED) > 0) {
            String verb = progress.count(CANCELLED) == 1 ? "was cancelled" : "were cancelled";
            return new Outcome(Outcome.Reason.CANCELLED, describe(CANCELLED, verb), null, null);
        }
        return new Outcome(
                Outcome.Reason.COMPLETED,
                progress.size() == 1 ? "its element succeeded" : "all " + progress.size() + " elements succeeded",
                0,
                null);
    }

    private String describe(ElementState state, String verb) {
        int count = progress.count(state);
        return count + " of " + Text.count(progress.size(), "element") + " " + verb + ": "
                + Elements.indexesIn(state, job.submission(), progress, MAX_INDEXES_SHOWN)
                + (count > MAX_INDEXES_SHOWN ? " and " + (count - MAX_INDEXES_SHOWN) + " more" : "");
    }

    private void log(List<Integer> pages) {
        changes.add(new Change.OfArray(job.record(), progress, pages, false));
    }
}
