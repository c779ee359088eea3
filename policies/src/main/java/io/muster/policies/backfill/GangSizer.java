package io.muster.policies.backfill;

import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.NextStart;
import io.muster.policies.pool.ShapeChooser;
import io.muster.policies.workers.WorkerGroups;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Chooses the shape and the width of the gangs of one pass. An elastic gang is as wide as the pool has room for. */
final class GangSizer {
    /** A further bound on a gang's width, given the most that the pool has room for. */
    interface Bound {
        Bound NONE = widest -> widest.width();

        int widthWithin(Allocation widest);
    }

    /** An allocation, and the choice of shape that it rests on, if there was one to make. */
    record Fit(Allocation allocation, ShapeChooser.@Nullable Choice choice) {}

    private final WorkerGroups workers;
    private final FreeCapacity capacity;
    private final MachineClaims machines;
    private final ShapeChooser shapes;
    private final ReservedPass reserved;

    GangSizer(
            WorkerGroups workers,
            FreeCapacity capacity,
            MachineClaims machines,
            ShapeChooser shapes,
            ReservedPass reserved) {
        this.workers = workers;
        this.capacity = capacity;
        this.machines = machines;
        this.shapes = shapes;
        this.reserved = reserved;
    }

    /** Returns null if no shape has room for the least that the job needs. */
    @Nullable
    Fit fit(Job job, Bound bound) {
        List<WorkerKind> kinds = workers.kindsFor(job);
        NextStart.Lease lease = job.nextStart().lease();
        int most = Math.min(job.maxWidth(), machines.idleLimitFor(job));
        ShapeChooser.Supply supply = new ShapeChooser.Supply() {
            @Override
            public int idle(WorkerKind kind) {
                return capacity.idle(kind);
            }

            @Override
            public int obtainable(WorkerKind kind, boolean mayLease) {
                int width = Math.min(most, capacity.obtainable(kind, mayLease));
                // A gang that leased again whenever more room came free might never start.
                if (lease != null) {
                    width = Math.min(width, Math.max(lease.width(), capacity.idle(kind)));
                }
                return width < job.width()
                        ? 0
                        : reserved.widthWithin(job, kind, bound.widthWithin(new Allocation(job, kind, width)));
            }
        };
        int width = widest(kinds, kind -> supply.obtainable(kind, !workers.hasFailedLately(kind)));
        if (width < job.width()) {
            width = widest(kinds, kind -> supply.obtainable(kind, true));
        }
        if (width < job.width()) {
            return null;
        }
        ShapeChooser.Choice choice = kinds.size() == 1 ? null : shapes.choose(job, width, supply);
        WorkerKind kind = choice == null ? kinds.get(0) : choice.kind();
        if (width > job.width()) {
            width = Math.max(job.width(), Math.min(width, capacity.expected(kind)));
        }
        return new Fit(new Allocation(job, kind, width), choice);
    }

    /** Makes the job wait for, or start on, the kind of worker that was chosen. */
    Allocation accept(Fit fit) {
        if (fit.choice != null) {
            shapes.apply(fit.allocation.job(), fit.allocation.width(), fit.choice);
        }
        return fit.allocation;
    }

    boolean fits(Job job) {
        return capacity.fits(job) && !machines.lacksMachines(job);
    }

    /** A search skips all the jobs with the request of one that does not fit, so it must not go by a replica's machines. */
    boolean mayFit(Job job) {
        return machines.avoidsMachines(job) ? capacity.fits(job) : fits(job);
    }

    List<WorkerKind> dependableKindsFor(Job job) {
        return workers.kindsFor(job).stream()
                .filter(kind -> capacity.canCountOn(kind, job.width()))
                .sorted(Comparator.comparing(workers::hasFailedLately))
                .toList();
    }

    boolean anyKindFor(Job job, Predicate<WorkerKind> test) {
        for (WorkerKind kind : workers.kindsFor(job)) {
            if (test.test(kind)) {
                return true;
            }
        }
        return false;
    }

    private static int widest(List<WorkerKind> kinds, ToIntFunction<WorkerKind> room) {
        int widest = 0;
        for (WorkerKind kind : kinds) {
            widest = Math.max(widest, room.applyAsInt(kind));
        }
        return widest;
    }
}
