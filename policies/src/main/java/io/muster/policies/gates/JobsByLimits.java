package io.muster.policies.gates;

import io.muster.policies.model.Job;
import io.muster.policies.model.StartOrder;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Jobs in their order, indexed by the limits that they use, so that a search passes none that use other limits. */
final class JobsByLimits {
    private final StartOrder order;
    private final Function<Job, Set<QuotaLimit>> limitsOf;

    /** No set is empty. */
    private final Map<Set<QuotaLimit>, NavigableSet<Job>> byLimits = new LinkedHashMap<>();

    JobsByLimits(StartOrder order, Function<Job, Set<QuotaLimit>> limitsOf) {
        this.order = order;
        this.limitsOf = limitsOf;
    }

    void add(Job job) {
        byLimits.computeIfAbsent(limitsOf.apply(job), same -> new TreeSet<>(order))
                .add(job);
    }

    void remove(Job job) {
        byLimits.computeIfPresent(
                limitsOf.apply(job), (same, jobs) -> jobs.remove(job) && jobs.isEmpty() ? null : jobs);
    }

    /** The first job that uses none of these limits. */
    @Nullable
    Job firstWithout(Collection<QuotaLimit> limits) {
        return byLimits.entrySet().stream()
                .filter(alike -> Collections.disjoint(alike.getKey(), limits))
                .map(alike -> alike.getValue().first())
                .min(order)
                .orElse(null);
    }

    /** The jobs that come after this one in the order, and that use the limit. */
    Stream<Job> after(Job job, QuotaLimit limit) {
        return byLimits.entrySet().stream()
                .filter(alike -> alike.getKey().contains(limit))
                .flatMap(alike -> alike.getValue().tailSet(job, false).stream());
    }

    @Nullable
    Job lastWithAnyOf(Collection<QuotaLimit> limits) {
        return byLimits.entrySet().stream()
                .filter(alike -> !Collections.disjoint(alike.getKey(), limits))
                .map(alike -> alike.getValue().last())
                .max(order)
                .orElse(null);
    }
}
