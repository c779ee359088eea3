package io.muster.policies.pool;

import io.muster.policies.model.Job;
import io.muster.policies.model.Worker;
import io.muster.policies.status.GroupStatus;
import io.muster.policies.workers.WorkerGroup;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one pool, which waiting jobs start on which workers, and when workers are leased and released.
 *
 * <p>A policy keeps the pool's waiting jobs in queues of its own, and reads the rest from its {@link PoolContext}. It
 * never starts, preempts, leases or releases by itself. It returns {@link Action}s, and the pool carries out every one.
 * The only shared state that it may change is a worker's count of queued tasks, if it places jobs before they start, and the kind of worker that a job waits for.
 *
 * <p>A policy must keep these rules. {@link ScalingPlan} does the counting for the last two.
 *
 * <ul>
 *   <li>It starts a job on free workers of one kind that suit it, at least as many as the job's width. {@link
 *       ShapeChooser} chooses among the kinds.
 *   <li>It lets other jobs pass a job that is wider than the pool, which happens when the maximum is lowered.
 *   <li>It neither leases nor releases in an external pool.
 *   <li>It leases only within the pool's limits, and not for a group that is backing off.
 *   <li>It releases idle workers, down to {@code minWorkers}, and asks to be woken when the next is due.
 * </ul>
 *
 * <p>{@code docs/development.md} has the steps for adding a policy.
 */
public interface Policy {
    /** One step of a decision. */
    interface Step {
        Plan plan();
    }

    /**
     * Returns the steps of one decision. The pool carries out each step's plan before it runs the next step, so a step
     * sees what the earlier steps have done.
     */
    List<Step> steps();

    /** Takes a job that has passed the gates. The policy drops the job itself when it plans its start. */
    void add(Job job);

    /** Drops a waiting job that was cancelled, held again, or routed to another pool. */
    void remove(Job job);

    void workerReady(Worker worker);

    /** The worker has come free, or a new leader has found it running a task. */
    void workerChanged(Worker worker);

    /** The worker takes no more tasks, because it is released, lost or draining. */
    void workerLeft(Worker worker);

    /** An attempt in this pool has ended, for whatever reason, after running this long. */
    default void attemptEnded(long runTime) {}

    /** Whether a copy of this running job may have idle workers. It is asked only while no job waits in the pool. */
    default boolean canSpareWorkersFor(Job running) {
        return false;
    }

    /**
     * Whether the steps would plan nothing, and ask for the same wake time, if they ran again before that time with no
     * news but a new estimate of the provider's release delay. The simulator then skips such decisions. A policy is asked
     * only while the pool's workers are settled, as {@code WorkerGroups.areSettled} describes.
     */
    default boolean isSettled() {
        return false;
    }

    /** The idle timeout to show to users. The pool does not apply it, so the policy must plan the releases itself. */
    long idleTimeout();

    /** Says why these new jobs, which all have deadlines, should be refused. The jobs have not been added. */
    default Optional<String> deadlineRefusal(List<Job> submitted) {
        return Optional.empty();
    }

    /** Null unless the policy can keep workers for a gang that is to move here from another pool. */
    default @Nullable SpareWorkers spareWorkers() {
        return null;
    }

    /** Captures why the jobs that need this group's workers wait, as of the latest decision. */
    GroupStatus status(WorkerGroup group);
}
