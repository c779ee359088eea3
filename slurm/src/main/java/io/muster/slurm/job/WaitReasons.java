package io.muster.slurm.job;

import static java.util.Objects.requireNonNull;

import io.muster.api.job.JobView;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives Slurm's word for why a job waits or has failed. */
public final class WaitReasons {
    public static final String DEPENDENCY = "Dependency";
    public static final String BEGIN_TIME = "BeginTime";
    public static final String NONE = "None";
    private static final String HELD = "JobHeldUser";
    private static final String ARRAY_LIMIT = "JobArrayTaskLimit";
    private static final String DEPENDENCY_FAILED = "DependencyNeverSatisfied";

    private WaitReasons() {}

    public static String of(SlurmJob job) {
        return switch (job.state()) {
            case PENDING -> job.isHeld() ? HELD : ofWaiting(job.view(), job.array());
            case FAILED -> job.attempt() == null && job.array() == null ? "JobLaunchFailure" : "NonZeroExitCode";
            case TIMEOUT -> "TimeLimit";
            case NODE_FAIL -> "NodeDown";
            case OUT_OF_MEMORY -> "OutOfMemory";
            case CANCELLED -> ofCancelled(job);
            default -> NONE;
        };
    }

    /** Whether Slurm would not count a job that has not started as eligible to run. */
    static boolean keepsFromQueue(SlurmJob job) {
        return Set.of(HELD, DEPENDENCY, ARRAY_LIMIT).contains(of(job));
    }

    private static String ofCancelled(SlurmJob job) {
        if (job.view().reason().equals("DEPENDENCY_FAILED")) {
            return DEPENDENCY_FAILED;
        }
        return job.attempt() == null && job.isHeld() ? HELD : NONE;
    }

    /** An element that waits for its turn has the reason of its array. */
    private static String ofWaiting(JobView job, @Nullable JobView array) {
        if (array == null || !job.reason().equals("ARRAY")) {
            return translate(job.reason());
        }
        Integer limit = requireNonNull(array.spec().array()).limit();
        boolean isAtLimit = limit != null && requireNonNull(array.array()).running() >= limit;
        return isAtLimit ? ARRAY_LIMIT : translate(array.reason());
    }

    private static String translate(String reason) {
        return switch (reason) {
            case "SCHEDULING", "ROUTING" -> NONE;
            case "HELD" -> HELD;
            case "START_AFTER" -> BEGIN_TIME;
            case "DEPENDENCY" -> DEPENDENCY;
            case "OTHERS_FIRST", "POOL_SATURATED" -> "Priority";
            case "RESERVATION" -> "Reservation";
            case "QUEUE_LIMIT" -> "AssociationResourceLimit";
            case "BUDGET_SPENT" -> "AssocGrpBillingMinutes";
            case "LEASE_FAILED", "RESERVED", "AGENTS_TOO_OLD", "TOO_FEW_MACHINES" -> "ReqNodeNotAvail";
            case "POOL_TOO_SMALL" -> "PartitionNodeLimit";
            case "POOL_DRAINED", "POOL_STOPPED" -> "PartitionDown";
            default -> "Resources";
        };
    }
}
