package io.muster.policies.gates;

import static java.util.Objects.requireNonNull;

import io.muster.api.job.SpeculationShare;
import io.muster.policies.facts.ArraySummary;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.ElementState;
import io.muster.policies.facts.Elements;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.ledger.Charge;
import io.muster.policies.model.Job;
import io.muster.policies.model.StartOrder;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.LongFunction;

/** An array that allows speculative copies: its elements' run times, and how much of its share is left. */
final class SpeculatingArray {
    final UnfinishedArray array;
    final ElementRunTimes runTimes = new ElementRunTimes();

    /** The running attempts that have had no copy, the oldest first. */
    final NavigableSet<Job> uncopied = new TreeSet<>(
            StartOrder.by(job -> requireNonNull(job.attempt()).record().startedAt()));

    /** The share cannot be used up before this time. */
    long checkShareAt;

    private final double share;
    private boolean hasLoadedRunTimes;

    SpeculatingArray(UnfinishedArray array) {
        this.array = array;
        this.share = SpeculationShare.of(array.job.spec());
    }

    /**
     * Whether half the elements have succeeded, and their times are known. The shortest succeed first, so the median of
     * fewer would make stragglers of ordinary elements.
     *
     * @param finished finds the elements that ended under an earlier leader, by arrival
     */
    boolean knowsRunTimes(LongFunction<Optional<JobRecord>> finished) {
        int size = array.progress().size();
        if (2L * array.progress().count(ElementState.SUCCEEDED) < size) {
            return false;
        }
        if (!hasLoadedRunTimes) {
            hasLoadedRunTimes = true;
            long first = Elements.firstArrival(array.job.submission());
            for (int position = Math.max(0, size - ElementRunTimes.MAX_KEPT - array.active.size());
                    position < size;
                    position++) {
                finished.apply(first + position).ifPresent(runTimes::add);
            }
        }
        return runTimes.areEnough();
    }

    /** The copies that add to the cost: those that run beside their original, and have not been told to stop. */
    List<Job> duplicates() {
        return array.copies.stream()
                .filter(copy -> !copy.isStopping() && copy.original().runners().size() > 1)
                .toList();
    }

    /** The worker time that copies may still take. It follows from stored records, so a new leader finds the same. */
    long allowance(long now) {
        ArraySummary summary = array.progress().summary();
        long busy = summary.busyByPrice().values().stream()
                .mapToLong(Long::longValue)
                .sum();
        long duplicated = summary.duplicated();
        for (Job element : array.active) {
            JobRecord record = element.record();
            duplicated += Charge.duplicated(record, now);
            for (AttemptRecord attempt : record.attempts()) {
                for (Charge charge : Charge.of(record.submission(), attempt, List.of())) {
                    busy += charge.within(0, now).busy();
                }
            }
        }
        return (long) (share * (busy - duplicated)) - duplicated;
    }

    /** The part of the allowance that the running copies are not expected to need. */
    long uncommitted(long now) {
        long needed = duplicates().stream()
                .mapToLong(copy -> copy.width() * Math.max(0, runTimes.median() - copy.elapsed(now)))
                .sum();
        return allowance(now) - needed;
    }

    /** When the running element becomes a straggler. */
    long stragglesFrom(Job element) {
        return requireNonNull(element.attempt()).record().startedAt() + runTimes.stragglerTime();
    }
}
