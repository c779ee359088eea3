package io.muster.policies.workers;

import io.muster.api.Text;
import io.muster.api.job.Resources;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.settings.PoolSettings;
import io.muster.settings.Resource;
import io.muster.settings.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;

/**
 * A bound that some of a pool's workers share: the pool's or a shape's maximum, or one resource of the pool or its machine.
 * Each worker takes its kind's size from the limit, and a worker of size 0 is not bound by it.
 */
public final class WorkerLimit {
    private final long amount;
    private final ToLongFunction<WorkerKind> size;
    private final String description;

    private WorkerLimit(long amount, ToLongFunction<WorkerKind> size, String description) {
        this.amount = amount;
        this.size = size;
        this.description = description;
    }

    /** The limit on the pool as a whole, in which every worker counts as one. */
    public static WorkerLimit ofWorkers(int workers) {
        return new WorkerLimit(workers, kind -> 1, "the pool's " + workers);
    }

    /** The limit on a group that cannot lease for now, and so has only the workers that it has. */
    public static WorkerLimit ofKind(WorkerKind kind, int workers) {
        return new WorkerLimit(workers, other -> other.equals(kind) ? 1 : 0, "the present " + workers);
    }

    public static WorkerLimit ofShape(Shape shape, PoolSettings pool) {
        int most = Math.min(shape.maxWorkers(), pool.maxWorkers());
        return new WorkerLimit(
                most,
                kind -> Objects.equals(kind.shape(), shape.name()) ? 1 : 0,
                "the " + Text.count(most, "worker") + " that shape " + shape.name() + " may have");
    }

    /** This limit while maintenance leaves only so much of it. */
    public WorkerLimit underMaintenance(long open) {
        return new WorkerLimit(open, size, "the " + open + " that maintenance leaves");
    }

    /** The limits of a pool other than its own maximum. Most pools have none. */
    static List<WorkerLimit> within(PoolSettings pool) {
        List<WorkerLimit> limits = new ArrayList<>();
        for (Shape shape : pool.shapes().listed()) {
            if (shape.maxWorkers() < pool.maxWorkers()) {
                limits.add(ofShape(shape, pool));
            }
        }
        Resources machine = pool.shapes().machine();
        // A job whose shape has left the settings, or whose GPU has left the machine, must not run on some other size.
        if (!pool.shapes().listed().isEmpty() || machine != null) {
            limits.add(new WorkerLimit(0, kind -> kind.isOfferedBy(pool) ? 0 : 1, "a size that is no longer on offer"));
        }
        pool.shapes().maxResources().forEach((resource, amount) -> limits.add(ofResource(resource, amount, "pool")));
        if (machine != null) {
            for (Resource resource : Resource.values()) {
                limits.add(ofResource(resource, resource.of(machine), "machine"));
            }
        }
        return limits;
    }

    private static WorkerLimit ofResource(Resource resource, long amount, String owner) {
        return new WorkerLimit(
                amount, kind -> resource.of(kind.resources()), "the " + owner + "'s " + resource.describe(amount));
    }

    public long amount() {
        return amount;
    }

    public long sizeOf(WorkerKind kind) {
        return size.applyAsLong(kind);
    }

    /** How much of the limit a running job holds, or a waiting job needs at least. */
    public long heldBy(Job job) {
        return job.width() * sizeOf(job.kind());
    }

    /** How many workers of this kind, which the limit must bind, fit in that much of it. */
    public int workersIn(long part, WorkerKind kind) {
        return (int) Math.max(0, Math.min(Integer.MAX_VALUE, part / sizeOf(kind)));
    }

    /** Such as "the machine's 8 CPUs". */
    public String description() {
        return description;
    }
}
