package io.muster.dispatcher.state;

import io.muster.dispatcher.failure.UnavailableException;
import io.muster.policies.history.SchedulingHistory;
import io.muster.policies.status.Change;
import io.muster.policies.status.PendingStatus;
import io.muster.policies.status.PoolStatus;
import io.muster.policies.status.ReservationStatus;
import io.muster.settings.FairShareSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/**
 * The part of the state that is not stored, such as why each job waits. The scheduler reports it after each decision,
 * and a new leader computes it again.
 *
 * @param pendingJobs by job id; a job that is missing has not changed since it arrived
 * @param queueLengths by worker id
 * @param poolStatuses by pool
 * @param reservations the advance reservations that have not ended, by id
 */
public record SoftState(
        PMap<String, PendingStatus> pendingJobs,
        PMap<String, Integer> queueLengths,
        Map<String, PoolStatus> poolStatuses,
        RoutedJobs routedJobs,
        SchedulingHistory history,
        Map<String, ReservationStatus> reservations) {
    public static final SoftState NONE = new SoftState(
            HashTreePMap.empty(),
            HashTreePMap.empty(),
            Map.of(),
            RoutedJobs.NONE,
            new SchedulingHistory(FairShareSettings.DEFAULT),
            Map.of());

    public SoftState after(
            List<Change> changes, Map<String, PoolStatus> newPoolStatuses, SchedulingHistory newHistory) {
        // One decision often both places and starts a job, so only the last change of each job is applied.
        Map<String, Optional<PendingStatus>> updates = new HashMap<>();
        RoutedJobs routed = routedJobs;
        for (Change change : changes) {
            routed = routed.after(change);
            if (change instanceof Change.OfPending moved) {
                updates.put(moved.job(), Optional.of(moved.status()));
            } else if (change instanceof Change.OfJob changed) {
                updates.put(changed.job().id(), Optional.empty());
            }
        }
        PMap<String, PendingStatus> newPending = pendingJobs;
        PMap<String, Integer> lengths = queueLengths;
        for (Map.Entry<String, Optional<PendingStatus>> update : updates.entrySet()) {
            PendingStatus to = update.getValue().orElse(null);
            lengths = adjustQueueLengths(adjustQueueLengths(lengths, pendingJobs.get(update.getKey()), -1), to, 1);
            newPending = to == null ? newPending.minus(update.getKey()) : newPending.plus(update.getKey(), to);
        }
        return new SoftState(newPending, lengths, newPoolStatuses, routed, newHistory, reservations);
    }

    public SoftState with(List<ReservationStatus> statuses) {
        Map<String, ReservationStatus> byId = new HashMap<>();
        statuses.forEach(status -> byId.put(status.reservation().id(), status));
        return new SoftState(pendingJobs, queueLengths, poolStatuses, routedJobs, history, Map.copyOf(byId));
    }

    public boolean isWaitingForDependency(String job) {
        PendingStatus pending = pendingJobs.get(job);
        return pending != null
                && pending.hold() != null
                && (pending.hold().reason() == PoolStatus.Reason.DEPENDENCY
                        || pending.hold().reason() == PoolStatus.Reason.ARRAY);
    }

    public PoolStatus poolStatus(String pool) {
        PoolStatus status = poolStatuses.get(pool);
        if (status == null) {
            // A reader can see the reloaded settings a moment before the first state that was decided under them.
            throw new UnavailableException("pool " + pool + " is being added or removed by a reload");
        }
        return status;
    }

    private static PMap<String, Integer> adjustQueueLengths(
            PMap<String, Integer> lengths, @Nullable PendingStatus pending, int sign) {
        PMap<String, Integer> changed = lengths;
        for (String worker : pending == null ? List.<String>of() : pending.workers()) {
            int length = changed.getOrDefault(worker, 0) + sign;
            changed = length == 0 ? changed.minus(worker) : changed.plus(worker, length);
        }
        return changed;
    }
}
