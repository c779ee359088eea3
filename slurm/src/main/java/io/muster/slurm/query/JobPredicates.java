package io.muster.slurm.query;

import io.muster.api.job.AttemptView;
import io.muster.slurm.job.HostList;
import io.muster.slurm.job.SlurmJob;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The conditions by which {@code squeue}, {@code sacct} and {@code scancel} choose jobs. */
public final class JobPredicates {
    private JobPredicates() {}

    /** Matches any job if there are no values. */
    static Predicate<SlurmJob> oneOf(List<String> values, Function<SlurmJob, String> property) {
        return job -> values.isEmpty() || values.contains(property.apply(job));
    }

    /** A job that named a route is in that partition, and also in the pool where it runs. */
    public static Predicate<SlurmJob> inPartitions(List<String> partitions) {
        return oneOf(partitions, SlurmJob::partition)
                .or(oneOf(partitions, job -> String.valueOf(job.view().spec().pool())));
    }

    /** Matches a node by its name or by its worker's id, and any job if there is no list. */
    public static Predicate<SlurmJob> onNodes(Optional<String> list) {
        Set<String> nodes = Set.copyOf(list.map(HostList::expand).orElse(List.of()));
        return job -> {
            AttemptView attempt = job.attempt();
            return list.isEmpty()
                    || (attempt != null
                            && Stream.concat(job.nodes().stream(), attempt.workers().stream())
                                    .anyMatch(nodes::contains));
        };
    }
}
