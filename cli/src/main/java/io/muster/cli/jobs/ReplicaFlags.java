package io.muster.cli.jobs;

import io.muster.api.job.JobSpec;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code muster run} that check a job's result on several machines. */
final class ReplicaFlags {
    @Option(
            names = "--replicas",
            paramLabel = "N",
            description = "Run it on N different joined machines, and compare their outputs.")
    @Nullable
    Integer replicas;

    @Option(names = "--quorum", paramLabel = "N", description = "Replicas that must agree (default: a majority).")
    @Nullable
    Integer quorum;

    @Option(
            names = "--max-replicas",
            paramLabel = "N",
            description = "Fail once this many have not agreed (default: 3 more than --replicas).")
    @Nullable
    Integer maxReplicas;

    @Option(names = "--adaptive", description = "Let a proven machine run it alone, with only spot checks.")
    boolean adaptive;

    void applyTo(JobSpec.Builder job) {
        job.replicas(replicas).quorum(quorum).maxReplicas(maxReplicas).adaptive(adaptive);
    }
}
