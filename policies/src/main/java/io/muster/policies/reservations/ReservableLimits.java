package io.muster.policies.reservations;

import static java.util.Objects.requireNonNull;

import io.muster.policies.workers.WorkerGroups;
import io.muster.policies.workers.WorkerLimit;
import io.muster.settings.PoolSettings;
import io.muster.settings.Shape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The limits from which reservations take their part: the pool's maximum, each shape's, and the pool's others. */
final class ReservableLimits {
    private final WorkerGroups workers;
    private final WorkerLimit pool;
    private final Map<String, WorkerLimit> shapes = new LinkedHashMap<>();
    private final List<WorkerLimit> all = new ArrayList<>();

    ReservableLimits(PoolSettings settings, WorkerGroups workers) {
        this.workers = workers;
        this.pool = WorkerLimit.ofWorkers(settings.maxWorkers());
        for (Shape shape : settings.shapes().listed()) {
            shapes.put(requireNonNull(shape.name()), WorkerLimit.ofShape(shape, settings));
        }
        all.add(pool);
        all.addAll(shapes.values());
        all.addAll(workers.limits());
    }

    List<WorkerLimit> all() {
        return all;
    }

    WorkerLimit ofShapeOrPool(@Nullable String shape) {
        return shape == null ? pool : shapes.getOrDefault(shape, pool);
    }

    /** An external pool has only the machines that have joined. */
    long amountOf(WorkerLimit limit) {
        return limit.equals(pool) ? workers.capacity() : limit.amount();
    }
}
