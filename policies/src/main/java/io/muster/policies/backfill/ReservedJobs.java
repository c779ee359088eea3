package io.muster.policies.backfill;

import io.muster.policies.model.Job;
import io.muster.policies.model.StartOrder;
import io.muster.policies.pool.Action;
import io.muster.policies.pool.Plan;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.reservations.AdvanceReservation;
import io.muster.policies.reservations.Evictions;
import io.muster.policies.reservations.Overlap;
import io.muster.policies.status.GroupStatus;
import io.muster.policies.status.ReservedWaits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a backfill pool remembers between passes about the waiting jobs that advance reservations concern. */
final class ReservedJobs {
    private final PoolContext pool;

    /** By reservation, the waiting jobs that name it. */
    private final Map<String, NavigableSet<Job>> named = new HashMap<>();

    /** The jobs that the latest pass did not start because they would run into a window. */
    private final Map<Job, Overlap> obstacles = new HashMap<>();

    private boolean passIsDue;

    ReservedJobs(PoolContext pool) {
        this.pool = pool;
    }

    void add(Job job) {
        String id = job.spec().reservation();
        if (id != null) {
            named.computeIfAbsent(id, same -> new TreeSet<>(StartOrder.BY_EFFECTIVE_SUBMIT_TIME))
                    .add(job);
        }
    }

    void remove(Job job) {
        String id = job.spec().reservation();
        if (id != null) {
            named.computeIfPresent(id, (same, jobs) -> jobs.remove(job) && jobs.isEmpty() ? null : jobs);
        }
        if (!obstacles.isEmpty()) {
            obstacles.remove(job);
        }
    }

    /** The first job that names the reservation, or the next after the given one. */
    @Nullable
    Job nextNaming(AdvanceReservation reservation, @Nullable Job after) {
        NavigableSet<Job> jobs = named.get(reservation.record().id());
        if (jobs == null) {
            return null;
        }
        return after == null ? jobs.first() : jobs.higher(after);
    }

    Map<Job, Overlap> obstacles() {
        return obstacles;
    }

    void setPassIsDue(boolean value) {
        passIsDue = value;
    }

    /** Stops the gangs that are in a window's way. It follows the starts, so that it asks to be woken for those too. */
    Plan planEvictions() {
        if (pool.calendar().isEmpty()) {
            return Plan.NOTHING;
        }
        Evictions evictions = new Evictions(pool.calendar());
        List<Action> actions = new ArrayList<>();
        evictions.due().forEach((gang, reservation) -> actions.add(new Action.Evict(gang, reservation)));
        long wakeAt = passIsDue ? pool.context().now() : evictions.wakeAt();
        passIsDue = false;
        return new Plan(actions, wakeAt);
    }

    GroupStatus.Explainer explainer(GroupStatus.Explainer others) {
        if (pool.calendar().isEmpty()) {
            return others;
        }
        Map<Overlap, String> described = new HashMap<>();
        Map<String, String> ahead = new HashMap<>();
        long now = pool.context().now();
        obstacles.forEach((job, overlap) -> {
            if (overlap.from() > now && overlap.reservations().get(0).record().windowAt(overlap.from()) != null) {
                ahead.put(job.id(), described.computeIfAbsent(overlap, Overlap::describe));
            }
        });
        List<AdvanceReservation> due = pool.calendar().due();
        String present = due.isEmpty() ? null : new Overlap(now, now, due).describe();
        return new ReservedWaits(
                others,
                ahead,
                present,
                pool.workers().capacity() - pool.running().tasks());
    }
}
