package io.muster.simulator.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.Names;
import io.muster.api.job.ArrayElement;
import io.muster.api.job.ArrayIndexes;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobSpec;
import io.muster.policies.Scheduler;
import io.muster.simulator.workload.WorkloadJob;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Submits a workload's jobs to the scheduler, and finds them again by the scheduler's ids.
 *
 * <p>The elements of an array are submitted as an array, so that its limit and its dependants work as they did. No user
 * takes part in a replay. So the elements that waited from a later time, after a retry or a hold, form a further array
 * that follows the first.
 */
final class JobSubmitter {
    private static final int MAX_ATTEMPTS = 1000;

    /** {@code number} counts the jobs from 1, in order of submission. */
    record Numbered(WorkloadJob job, long number) {}

    private final Scheduler scheduler;
    private final String target;
    private final Iterator<WorkloadJob> arrivals;
    private final Map<String, Numbered> unfinished = new HashMap<>();
    private final Set<String> unfinishedArrays = new HashSet<>();

    /** For an array or element whose work went to a further array, the id that now stands for its success. */
    private final Map<String, String> movedTo = new HashMap<>();

    private @Nullable WorkloadJob next;
    private long jobCount;
    private long lastGeneratedId;

    JobSubmitter(Scheduler scheduler, String target, Iterator<WorkloadJob> arrivals) {
        this.scheduler = scheduler;
        this.target = target;
        this.arrivals = arrivals;
        this.next = arrivals.hasNext() ? arrivals.next() : null;
    }

    boolean hasNext() {
        return next != null;
    }

    long nextSubmitTime() {
        return requireNonNull(next).submitTime();
    }

    /** Submits one job, or all the elements of one array. */
    void submitNext() {
        WorkloadJob first = take();
        WorkloadJob.Element element = first.element();
        if (element == null) {
            String id = freeId(first.spec().id());
            unfinished.put(id, new Numbered(first, ++jobCount));
            scheduler.submit(specOf(first, id).buildUnchecked(), "", failed -> false);
            return;
        }
        SortedMap<Long, SortedMap<Integer, WorkloadJob>> byStart = new TreeMap<>();
        for (WorkloadJob job = first; job != null; job = isNextInArrayOf(first) ? take() : null) {
            Deadline start = job.spec().startAfter();
            byStart.computeIfAbsent(start == null ? 0 : start.dueAt(job.submitTime()), absent -> new TreeMap<>())
                    .put(requireNonNull(job.element()).index(), job);
        }
        String previous = null;
        for (SortedMap<Integer, WorkloadJob> elements : byStart.values()) {
            previous = submitArray(element, elements, previous);
        }
    }

    Numbered get(String id) {
        return requireNonNull(unfinished.get(id));
    }

    Numbered remove(String id) {
        return requireNonNull(unfinished.remove(id));
    }

    void arrayEnded(String id) {
        unfinishedArrays.remove(id);
    }

    Optional<WorkloadJob> anyUnfinished() {
        return unfinished.values().stream().map(Numbered::job).findFirst();
    }

    private String submitArray(
            WorkloadJob.Element place, SortedMap<Integer, WorkloadJob> elements, @Nullable String previous) {
        String id = freeId(place.array());
        unfinishedArrays.add(id);
        movedTo.put(place.array(), id);
        elements.forEach((index, job) -> {
            String elementId = new ArrayElement(id, index).id();
            unfinished.put(elementId, new Numbered(job, ++jobCount));
            if (!elementId.equals(job.id())) {
                movedTo.put(job.id(), elementId);
            }
        });
        WorkloadJob first = requireNonNull(elements.get(elements.firstKey()));
        ArrayIndexes indexes = ArrayIndexes.of(elements.keySet().stream().mapToInt(index -> index));
        scheduler.submit(
                specOf(first, id)
                        .afterAny(Stream.concat(first.spec().afterAny().stream(), Stream.ofNullable(previous))
                                .toList())
                        .array(new JobArray(indexes, List.of(), place.limit()))
                        .buildUnchecked(),
                "",
                failed -> false);
        return id;
    }

    private JobSpec.Builder specOf(WorkloadJob job, String id) {
        JobSpec spec = job.spec();
        return spec.toBuilder()
                .id(id)
                .tasks(job.tasks())
                .pool(target)
                // The reservations that recorded jobs named do not exist here.
                .reservation(null)
                .queue(requireNonNullElse(spec.queue(), Names.DEFAULT))
                .maxAttempts(spec.preemptible() ? spec.maxAttempts() : MAX_ATTEMPTS)
                .after(
                        movedTo.isEmpty()
                                ? spec.after()
                                : spec.after().stream()
                                        .map(other -> movedTo.getOrDefault(other, other))
                                        .toList());
    }

    /**
     * The ids in a trace may be invalid or repeated, so jobs are numbered. An id in the spec comes from Muster's own
     * history, and is kept because other jobs may depend on it.
     */
    private String freeId(@Nullable String wanted) {
        String id = wanted;
        while (id == null || unfinished.containsKey(id) || unfinishedArrays.contains(id)) {
            id = Long.toString(++lastGeneratedId);
        }
        return id;
    }

    private boolean isNextInArrayOf(WorkloadJob first) {
        WorkloadJob.Element element = next == null || next.submitTime() != first.submitTime() ? null : next.element();
        return element != null
                && element.array().equals(requireNonNull(first.element()).array());
    }

    private WorkloadJob take() {
        WorkloadJob taken = requireNonNull(next);
        next = arrivals.hasNext() ? arrivals.next() : null;
        return taken;
    }
}
