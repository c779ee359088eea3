package io.muster.policies.reservations;

import io.muster.api.Text;
import io.muster.api.job.Resources;
import io.muster.policies.facts.ReservationRecord;
import io.muster.settings.FairShareSettings;
import io.muster.settings.PoolSettings;
import io.muster.settings.QueueSettings;
import io.muster.settings.Resource;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.Shape;
import io.muster.settings.WorkerTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says why a pool's settings do not allow a reservation. A reload can make that true of one that was accepted. */
final class ReservationRules {
    private ReservationRules() {}

    /** A reservation for which this gives a reason has no effect at all. */
    static @Nullable String whyUnsupported(ReservationRecord record, PoolSettings pool, FairShareSettings sharing) {
        String queue = record.queue();
        if (pool.policy().isEarlyBinding()) {
            return "a reservation needs policy backfill, but pool " + pool.name() + " has " + pool.policy();
        }
        String shapes = pool.shapes().listed().stream().map(Shape::name).collect(Collectors.joining(", "));
        if (record.shape() != null && pool.shapes().find(record.shape()).isEmpty()) {
            return "pool " + pool.name() + " has no shape " + Text.quote(record.shape())
                    + (shapes.isEmpty() ? "; it lists none" : "; its shapes are " + shapes);
        }
        if (queue == null) {
            return record.workers() < 0 ? "the number of workers must not be negative" : null;
        }
        if (record.workers() < 1) {
            return "a reservation for a queue needs at least 1 worker";
        }
        if (record.shape() == null && !shapes.isEmpty()) {
            return "the reservation must name one of the shapes of pool " + pool.name() + ": " + shapes;
        }
        if (!sharing.queues().isEmpty() && !sharing.queues().containsKey(queue)) {
            return "there is no queue " + Text.quote(queue);
        }
        String image = pool.imageOverride(record.image());
        if (image != null && !pool.grouping().allows(image)) {
            return "pool " + pool.name() + " does not allow the image " + image;
        }
        return WorkerTemplate.whyNotMountable(pool.template(), record.mounts(), queue)
                .map(reason -> "pool " + pool.name() + " " + reason)
                .orElse(null);
    }

    /** A reservation for which this gives a reason is kept as far as it can be. */
    static @Nullable String whyTooLarge(AdvanceReservation reservation, SchedulerSettings settings) {
        ReservationRecord record = reservation.record();
        PoolSettings pool = settings.pool(record.pool());
        String needs = "it needs " + Text.count(record.workers(), "worker") + ", but ";
        int most = reservation.mostWorkers();
        if (record.workers() > most) {
            String shape = record.shape() == null ? "" : " of shape " + record.shape();
            return needs + "pool " + pool.name()
                    + (pool.isExternal() ? " has " + most + " until more machines join" : " can have " + most + shape);
        }
        String quota = exceededQuota(List.of(reservation), settings);
        return quota == null ? null : needs + quota;
    }

    /** Names a quota that is too small for these reservations together, which are all for one queue. */
    static @Nullable String exceededQuota(List<AdvanceReservation> together, SchedulerSettings settings) {
        String name = together.get(0).record().queue();
        if (name == null) {
            return null;
        }
        QueueSettings queue = settings.sharing().queue(name);
        if (together.stream().mapToLong(each -> each.record().workers()).sum() > queue.maxWorkers()) {
            return "maxWorkers of queue " + name + " is " + queue.maxWorkers();
        }
        for (Map.Entry<Resource, Long> quota : queue.maxResources().entrySet()) {
            Resource resource = quota.getKey();
            long needed = 0;
            for (AdvanceReservation each : together) {
                long leastPerTask = resource == Resource.GPU
                        ? Math.min(1, each.kind().resources().gpus())
                        : settings.quotaUse(
                                resource, Resources.NONE, each.record().pool());
                needed += each.record().workers() * leastPerTask;
            }
            if (needed > quota.getValue()) {
                return resource.quotaSetting() + " of queue " + name + " is " + resource.describe(quota.getValue());
            }
        }
        return null;
    }

    /** Whether the reservations of the overlap need more of some limit than there is, and this one is among them. */
    static boolean clashes(AdvanceReservation reservation, Overlap overlap, ReservableLimits limits) {
        return overlap.reservations().size() > 1
                && overlap.reservations().contains(reservation)
                && new WindowCapacity(overlap, limits)
                        .overdrawn().stream().anyMatch(limit -> reservation.sizeIn(limit) > 0);
    }

    static String describeClash(AdvanceReservation reservation, Overlap overlap) {
        List<AdvanceReservation> others = new ArrayList<>(overlap.reservations());
        others.remove(reservation);
        return "the pool has too few workers for it at " + Overlap.format(overlap.from()) + ", when "
                + new Overlap(overlap.from(), overlap.to(), others).describe();
    }
}
