package io.muster.policies.model;

import io.muster.policies.facts.Submission;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The tasks of the elements that arrays have yet to create. Scaling and routing count them as waiting work. */
public final class ArrayBacklog {
    private final Map<String, Long> byArray = new HashMap<>();
    private final Map<String, Long> byTarget = new HashMap<>();

    public void set(Job array, long tasks) {
        Long before = tasks == 0 ? byArray.remove(array.id()) : byArray.put(array.id(), tasks);
        byTarget.merge(array.submission().pool(), tasks - Objects.requireNonNullElse(before, 0L), Long::sum);
    }

    /** Of the arrays that name this pool or route. */
    public long tasksFor(String target) {
        return byTarget.getOrDefault(target, 0L);
    }

    public boolean isEmpty() {
        return byArray.isEmpty();
    }

    /** Of the arrays that these jobs are elements of. */
    public long tasksBehind(Stream<Job> jobs) {
        return jobs.map(job -> job.submission().element())
                .filter(Objects::nonNull)
                .map(Submission.Element::array)
                .distinct()
                .mapToLong(array -> byArray.getOrDefault(array, 0L))
                .sum();
    }
}
