package io.muster.api.job;

import static io.muster.api.InvalidInputException.check;
import static java.util.Objects.requireNonNullElse;

import java.util.Optional;

/**
 * How a job is replicated, with the defaults filled in.
 *
 * @param replicas how many run from the start
 * @param quorum how many must give the same answer
 * @param maxReplicas the job fails once this many have ended without a quorum
 * @param adaptive whether a proven machine runs the job alone, and is only spot-checked
 */
public record Replication(int replicas, int quorum, int maxReplicas, boolean adaptive) {
    public static final int MAX_REPLICAS = 20;

    private static final int DEFAULT_SPARES = 3;

    public static boolean isAskedBy(JobSpec job) {
        return job.replicas() != null || job.quorum() != null || job.adaptive();
    }

    /** The job must ask for replication. */
    public static Replication of(JobSpec job) {
        int replicas = requireNonNullElse(job.replicas(), requireNonNullElse(job.quorum(), 2));
        return new Replication(
                replicas,
                requireNonNullElse(job.quorum(), replicas / 2 + 1),
                requireNonNullElse(job.maxReplicas(), Math.min(MAX_REPLICAS, replicas + DEFAULT_SPARES)),
                job.adaptive());
    }

    /** Says which of a replicated job's other fields would keep its replicas from being compared, if one would. */
    public static Optional<String> conflictIn(JobSpec job) {
        if (job.outputs().isEmpty()) {
            return Optional.of("replicas are compared by their files, so the job needs outputs");
        }
        if (job.tasks() > 1) {
            return Optional.of("a job with replicas must have one task; use an array for many independent tasks");
        }
        if (job.checkpoint()) {
            return Optional.of("a job with replicas cannot have a checkpoint, which would pass one machine's"
                    + " unchecked work to another");
        }
        if (job.apiToken()) {
            return Optional.of("a job with replicas cannot have apiToken, with which one replica could read"
                    + " the outputs of another");
        }
        if (job.workdir() != null && job.workdir().startsWith("/")) {
            return Optional.of("a job with replicas cannot have an absolute workdir, where the files of other"
                    + " tasks would count as its outputs; use upload, or leave workdir out");
        }
        return Optional.empty();
    }

    static void checkAll(JobSpec job) {
        if (!isAskedBy(job)) {
            check(job.maxReplicas() == null, "maxReplicas", "needs replicas, quorum or adaptive");
            return;
        }
        check(job.replicas() == null || isInRange(job.replicas()), "replicas", "must be from 2 to 20");
        check(job.quorum() == null || isInRange(job.quorum()), "quorum", "must be from 2 to 20");
        Replication asked = of(job);
        check(asked.quorum <= asked.replicas, "quorum", "must not be more than replicas, which is " + asked.replicas);
        check(
                asked.maxReplicas >= asked.replicas && asked.maxReplicas <= MAX_REPLICAS,
                "maxReplicas",
                "must be from " + asked.replicas + ", the job's replicas, to 20");
    }

    /** Such as "2 of 3 must agree, and at most 6 run". */
    public String describe() {
        return quorum + " of " + replicas + " must agree, and at most " + maxReplicas + " run"
                + (adaptive ? "; a proven machine is only spot-checked" : "");
    }

    private static boolean isInRange(int count) {
        return count >= 2 && count <= MAX_REPLICAS;
    }
}
