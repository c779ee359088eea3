package io.muster.slurm.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.muster.api.job.ArrayIndexes;
import io.muster.api.job.ArrayView;
import io.muster.api.job.JobPage;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.client.Endpoint;
import io.muster.slurm.job.SlurmJob;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns one array into rows: one for each element that has started, and a range for those that have not.
 *
 * <p>An array may have millions of elements that wait, or that were cancelled with it. Elements start in order, so those
 * lie at its end. Once the listing reaches them, this class asks only for the exceptions among the rest.
 */
final class ArrayRows {
    private static final int FIRST_PAGE_SIZE = 200;
    private static final Set<JobState> RAN_TO_END = Set.of(JobState.SUCCEEDED, JobState.FAILED);

    /** Elements share a range if Slurm would show the same for them. */
    private record Likeness(
            JobState state,
            boolean hold,
            int priority,
            @Nullable Duration timeLimit) {
        static Likeness of(JobState state, JobSpec spec, boolean hold) {
            return new Likeness(state, hold, spec.priority(), spec.timeLimit());
        }
    }

    private record Range(JobView first, BitSet positions) {}

    private final ServiceClient service;
    private final JobView array;
    private final Set<JobState> wanted;
    private final ArrayIndexes indexes;
    private final Endpoint elements;

    /** The state of the elements that the service has not created. */
    private final JobState stateOfRest;

    private final Map<Integer, JobView> started = new TreeMap<>();
    private final Map<Likeness, Range> ranges = new LinkedHashMap<>();

    private ArrayRows(ServiceClient service, JobView array, Set<JobState> wanted) {
        this.wanted = wanted;
        this.service = service;
        this.array = array;
        indexes = requireNonNull(array.spec().array()).indexes();
        elements = Endpoint.ofJob(array.id()).resolve("elements");
        stateOfRest =
                array.state().isFinal() || array.reason().equals("STOPPING") ? JobState.CANCELLED : JobState.QUEUED;
    }

    /** Returns the rows of the elements in these states. It may leave out those that ended before {@code since}. */
    static List<SlurmJob> read(ServiceClient service, JobView array, Set<JobState> states, Instant since) {
        ArrayRows rows = new ArrayRows(service, array, states);
        ArrayView tally = requireNonNull(array.array());
        if (since.isAfter(array.submittedAt()) && tally.succeeded() + tally.failed() > ServiceClient.PAGE_SIZE) {
            rows.readByIndex(
                    states.stream().filter(state -> !RAN_TO_END.contains(state)).collect(toSet()));
            if (!Collections.disjoint(states, RAN_TO_END)) {
                rows.search(RAN_TO_END, since).forEach(rows::add);
            }
        } else {
            rows.readByIndex(states);
        }
        rows.readForgotten();
        return Stream.concat(
                        rows.ranges.values().stream()
                                .filter(range -> !range.positions().isEmpty())
                                .map(rows::rowOf),
                        rows.started.values().stream().map(element -> SlurmJob.of(element, array)))
                .toList();
    }

    /** Returns one element's row, with its attempts if only the history still has them. */
    static SlurmJob readOne(ServiceClient service, JobView array, JobView element) {
        if (!element.state().isFinal() || element.endedAt() != null || array.startedAt() == null) {
            return SlurmJob.of(element, array);
        }
        Stream<JobView> found = search(service, element.id(), Set.of(element.state()), array.submittedAt());
        return SlurmJob.of(
                found.filter(kept -> isRecordOf(element, kept)).findFirst().orElse(element), array);
    }

    /** All the states are in one listing, so that an element that changes its state meanwhile is not missed. */
    private void readByIndex(Set<JobState> states) {
        if (states.isEmpty()) {
            return;
        }
        Endpoint listing = ServiceClient.inStates(elements, states);
        ArrayView tally = requireNonNull(array.array());
        if ((stateOfRest == JobState.QUEUED ? tally.queued() : tally.cancelled()) <= FIRST_PAGE_SIZE) {
            service.list(listing, null).forEach(this::add);
            return;
        }
        JobPage page = service.page(listing, null, FIRST_PAGE_SIZE);
        page.items().forEach(this::add);
        while (page.next() != null) {
            String cursor = page.next();
            boolean hasReachedRest = isLikeRest(page.items().get(page.items().size() - 1));
            page = service.page(listing, cursor, hasReachedRest ? 1 : ServiceClient.PAGE_SIZE);
            if (page.items().isEmpty()) {
                return;
            }
            if (hasReachedRest && isLikeRest(page.items().get(0))) {
                readRest(page.items().get(0), cursor);
                return;
            }
            page.items().forEach(this::add);
        }
    }

    private boolean isLikeRest(JobView element) {
        return element.attempts().isEmpty()
                && likenessOf(element).equals(Likeness.of(stateOfRest, array.spec(), false));
    }

    /** Every element from the cursor on is like {@code first}, unless it has another state or a record of its own. */
    private void readRest(JobView first, String cursor) {
        rangeOf(first).set(positionOf(first), indexes.size());
        Stream<JobView> withRecords = stateOfRest == JobState.QUEUED
                ? search(Set.of(stateOfRest), array.submittedAt())
                : service.list(
                        ServiceClient.inStates(elements, Set.of(stateOfRest)).withParam("started", true), cursor);
        withRecords.forEach(this::add);
        service.list(ServiceClient.inStates(elements, EnumSet.complementOf(EnumSet.of(stateOfRest))), cursor)
                .forEach(this::add);
    }

    /**
     * A retained array keeps only the state of an element that has moved to the history. One that was cancelled then
     * looks as if it had never started.
     */
    private void readForgotten() {
        if (array.archived()) {
            return;
        }
        if (started.values().stream().anyMatch(element -> element.attempts().isEmpty())) {
            search(RAN_TO_END, array.submittedAt())
                    .forEach(kept -> started.computeIfPresent(
                            positionOf(kept), (position, bare) -> isRecordOf(bare, kept) ? kept : bare));
        }
        List<Range> cancelled = ranges.values().stream()
                .filter(range -> range.first().state() == JobState.CANCELLED)
                .toList();
        if (!cancelled.isEmpty() && array.startedAt() != null) {
            search(Set.of(JobState.CANCELLED), array.submittedAt())
                    .filter(kept -> !kept.attempts().isEmpty())
                    .filter(kept -> cancelled.stream()
                            .anyMatch(range -> range.positions().get(positionOf(kept))))
                    .forEach(this::add);
        }
    }

    private static boolean isRecordOf(JobView bare, JobView kept) {
        return bare.attempts().isEmpty() && bare.id().equals(kept.id()) && bare.state() == kept.state();
    }

    /** Lists the elements that have a record, whether the service retains it or the history does. */
    private Stream<JobView> search(Set<JobState> states, Instant since) {
        return search(service, array.id() + "_", states, since)
                .filter(job -> job.element() != null
                        && job.element().array().equals(array.id())
                        && indexes.positionOf(job.element().index()) >= 0);
    }

    private static Stream<JobView> search(ServiceClient service, String partOfId, Set<JobState> states, Instant since) {
        Endpoint search = ServiceClient.inStates(Endpoint.of("jobs"), states)
                .withParam("search", partOfId)
                .withParam("elements", true)
                .withParam("from", since);
        return service.list(search, null);
    }

    /** Replaces what was known of the element before. */
    private void add(JobView element) {
        int position = positionOf(element);
        started.remove(position);
        ranges.values().forEach(range -> range.positions().clear(position));
        if (!wanted.contains(element.state())) {
            return;
        }
        boolean mayHaveStarted = element.state() != JobState.QUEUED && element.state() != JobState.CANCELLED;
        if (mayHaveStarted || !element.attempts().isEmpty()) {
            started.put(position, element);
        } else {
            rangeOf(element).set(position);
        }
    }

    private BitSet rangeOf(JobView element) {
        // A range has the times of the element that ended last, or a listing of today would lack it.
        return ranges.merge(
                        likenessOf(element),
                        new Range(element, new BitSet()),
                        (known, added) -> endOf(element).isAfter(endOf(known.first()))
                                ? new Range(element, known.positions())
                                : known)
                .positions();
    }

    private Instant endOf(JobView element) {
        return requireNonNullElse(element.endedAt(), requireNonNullElse(array.endedAt(), Instant.EPOCH));
    }

    /** As on Slurm, a single element is written as a range only if it is the array's last. */
    private SlurmJob rowOf(Range range) {
        SlurmJob row = SlurmJob.of(range.first(), array)
                .withRange(ArrayIndexes.of(range.positions().stream().map(indexes::indexAt)));
        boolean isSingle =
                range.positions().cardinality() == 1 && !range.positions().get(indexes.size() - 1);
        return isSingle ? row.elements().findFirst().orElseThrow() : row;
    }

    private int positionOf(JobView element) {
        return indexes.positionOf(requireNonNull(element.element()).index());
    }

    private static Likeness likenessOf(JobView element) {
        return Likeness.of(element.state(), element.spec(), element.spec().hold());
    }
}
