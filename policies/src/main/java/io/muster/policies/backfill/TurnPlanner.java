package io.muster.policies.backfill;

import io.muster.api.Micros;
import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.pool.Action;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.queue.FairShareQueue;
import io.muster.policies.queue.QueueDebts;
import io.muster.policies.reservations.ReservedCapacity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses, in one decision, the waiting jobs that get a turn and the gangs that stop for them.
 *
 * <p>Jobs get turns in queue order, until one cannot. A later job may overtake that blocked job only for one slice, and
 * only if the slice ends before the blocked job could start. It then gives way to the blocked job, whichever queue is
 * owed time. So turns cannot keep a reservation from coming due.
 */
final class TurnPlanner {
    /** How many waiting jobs are considered. This bounds the work of a decision. */
    private static final int SEARCH_DEPTH = 200;

    private final PoolContext pool;
    private final SchedulingContext context;
    private final QueueDebts debts;
    private final SliceRules rules;
    private final Map<Job, Job> overtaken;
    private final FreeCapacity capacity;
    private final ReservedCapacity reserved;

    /** The jobs that have their part of the pool but have not started. */
    private final List<Allocation> allocations;

    /** The gangs that have had their slice, longest running first. */
    private final List<Job> expired;

    private final Set<Job> stopping = new HashSet<>();
    private final Map<String, Long> held = new HashMap<>();
    private final List<Action> stops = new ArrayList<>();
    private final Set<Job> turns = new LinkedHashSet<>();

    TurnPlanner(PoolContext pool, QueueDebts debts, SliceRules rules, Map<Job, Job> overtaken, PassResult pass) {
        this.pool = pool;
        this.context = pool.context();
        this.debts = debts;
        this.rules = rules;
        this.overtaken = overtaken;
        this.capacity = new FreeCapacity(pool.workers());
        this.reserved = ReservedCapacity.of(pool.calendar());
        ReservedPass.withhold(pool, capacity, pass.awaitingWorkers());
        this.allocations = new ArrayList<>(pass.awaitingWorkers());
        this.expired = new ArrayList<>(pool.running().preemptible());
        expired.removeIf(gang -> rules.stoppableAt(gang) > context.now() || reserved.isOnReservedWorkers(gang));
    }

    List<Action> stops() {
        return stops;
    }

    Set<Job> turns() {
        return turns;
    }

    void run(Job first, FairShareQueue queue) {
        if (expired.isEmpty()) {
            return;
        }
        countWhatIsHeld();
        FairShareQueue.FairShareIterator order = queue.iterator(capacity.total());
        Set<Job> served = new HashSet<>();
        allocations.forEach(allocation -> served.add(allocation.job()));
        Job blocked = null;
        long blockedUntil = 0;
        Job job = first;
        for (int depth = 0; job != null && depth < SEARCH_DEPTH; job = order.next(capacity::canCountOnWorkers)) {
            if (!served.add(job)) {
                continue;
            }
            depth++;
            if (isCrowdedOut(job)) {
                return;
            }
            if ((blocked == null || mayOvertake(job, blocked, blockedUntil)) && tryTurnFor(job)) {
                order.countAllocation(job, job.width());
                if (blocked != null) {
                    overtaken.put(job, blocked);
                }
            } else if (blocked != null) {
                order.skipAllLike(job);
            } else if (job.isPromoted() || job.turns().hasTurn() || queue.isStarving(job)) {
                return;
            } else {
                blocked = job;
                blockedUntil = earliestStartOf(job);
            }
        }
    }

    /** An elastic job starts as wide as it can, and would take the room of other turns. So it has its turn alone. */
    private boolean isCrowdedOut(Job job) {
        return allocations.stream()
                .map(Allocation::job)
                .filter(other -> turns.contains(other) || other.turns().hasTurn())
                .anyMatch(other -> other.request().isElastic() || job.request().isElastic());
    }

    private void countWhatIsHeld() {
        for (Job gang : pool.running().jobs()) {
            if (gang.isStopping()) {
                stopping.add(gang);
            } else {
                held.merge(gang.queue(), sizeOf(gang), Long::sum);
            }
        }
        allocations.forEach(allocation -> held.merge(allocation.job().queue(), sizeOf(allocation.job()), Long::sum));
    }

    private boolean mayOvertake(Job job, Job blocked, long blockedUntil) {
        return !job.queue().equals(blocked.queue())
                && job.priority() <= blocked.priority()
                && rules.stoppableAt(job) < blockedUntil;
    }

    /** When the job could start at the earliest, whether the gangs in its way end or give it a turn. */
    private long earliestStartOf(Job job) {
        long start = 0;
        for (FreeCapacity.Room room : capacity.roomsOf(job.kind())) {
            AvailabilityProfile profile = new AvailabilityProfile();
            profile.add(context.now(), left(room));
            for (Job gang : pool.running().jobs()) {
                long turnAt = givesWay(gang, job, sizeOf(gang)) ? rules.stoppableAt(gang) : Micros.NEVER;
                if (!stopping.contains(gang)) {
                    profile.add(Math.min(turnAt, context.expectedEnd(gang)), room.limit.heldBy(gang));
                }
            }
            allocations.forEach(other -> profile.add(context.now() + rules.slice(), other.partOf(room.limit)));
            start = Math.max(start, profile.earliestStart(room.limit.heldBy(job)));
        }
        return start;
    }

    /** A job that needs no gang stopped gets a turn only along with others, whose gangs free more than they need. */
    private boolean tryTurnFor(Job job) {
        if (pool.machines().anyUnsuitableFor(job) || (turns.isEmpty() && hasRoomFor(job))) {
            return false;
        }
        for (WorkerKind kind : pool.workers().kindsFor(job)) {
            Allocation allocation = new Allocation(job, kind, job.width());
            List<Job> victims = capacity.canCountOn(kind, job.width()) && reserved.fitsAhead(job, kind)
                    ? victimsFor(allocation)
                    : null;
            if (victims != null) {
                victims.forEach(victim -> stop(victim, job));
                allocations.add(allocation);
                held.merge(job.queue(), sizeOf(job), Long::sum);
                turns.add(job);
                return true;
            }
        }
        return false;
    }

    private void stop(Job gang, Job next) {
        stops.add(new Action.EndTurn(gang, rules.endOfSlice(gang, next)));
        expired.remove(gang);
        stopping.add(gang);
        held.merge(gang.queue(), -sizeOf(gang), Long::sum);
    }

    private boolean hasRoomFor(Job job) {
        return pool.workers().kindsFor(job).stream()
                .anyMatch(kind -> capacity.canCountOn(kind, job.width())
                        && lackingFor(new Allocation(job, kind, job.width())).isEmpty());
    }

    /** Returns null if the gangs that must give way to the job would not free enough. */
    private @Nullable List<Job> victimsFor(Allocation allocation) {
        Map<FreeCapacity.Room, Long> lacking = lackingFor(allocation);
        Map<String, Long> freed = new HashMap<>();
        List<Job> candidates = new ArrayList<>(expired);
        candidates.sort(Comparator.comparingInt(Job::priority)
                .thenComparingDouble(gang -> -debts.serviceWith(gang.queue(), heldBy(gang.queue()))));
        List<Job> chosen = new ArrayList<>();
        for (Job gang : candidates) {
            boolean helps = lacking.entrySet().stream()
                    .anyMatch(room -> room.getValue() > 0 && room.getKey().limit.heldBy(gang) > 0);
            if (helps && givesWay(gang, allocation.job(), freed.getOrDefault(gang.queue(), 0L) + sizeOf(gang))) {
                chosen.add(gang);
                freed.merge(gang.queue(), sizeOf(gang), Long::sum);
                lacking.replaceAll((room, part) -> part - room.limit.heldBy(gang));
            }
        }
        if (lacking.values().stream().anyMatch(part -> part > 0)) {
            return null;
        }
        // A wide gang that was taken late may have made narrower ones needless.
        for (int index = chosen.size() - 1; index >= 0; index--) {
            Job gang = chosen.get(index);
            if (lacking.entrySet().stream().allMatch(room -> room.getKey().limit.heldBy(gang) <= -room.getValue())) {
                lacking.replaceAll((room, part) -> part + room.limit.heldBy(gang));
                chosen.remove(index);
            }
        }
        return chosen;
    }

    /** The job is owed time if its queue would go before the gang's, once that one has given up this much. */
    private boolean givesWay(Job gang, Job job, long givenUp) {
        if (gang.queue().equals(job.queue()) || gang.priority() > job.priority()) {
            return false;
        }
        return job.equals(overtaken.get(gang))
                || debts.serviceWith(job.queue(), heldBy(job.queue()))
                        <= debts.serviceWith(gang.queue(), heldBy(gang.queue()) - givenUp);
    }

    private Map<FreeCapacity.Room, Long> lackingFor(Allocation allocation) {
        Map<FreeCapacity.Room, Long> lacking = new HashMap<>();
        for (FreeCapacity.Room room : capacity.roomsOf(allocation.kind())) {
            long part = allocation.partOf(room.limit) - left(room);
            if (part > 0) {
                lacking.put(room, part);
            }
        }
        return lacking;
    }

    /** What will be left of a limit once the stopping gangs have ended, and the allocated jobs have started. */
    private long left(FreeCapacity.Room room) {
        return room.free
                - room.owed
                + stopping.stream().mapToLong(room.limit::heldBy).sum()
                - allocations.stream()
                        .mapToLong(allocation -> allocation.partOf(room.limit))
                        .sum();
    }

    private long heldBy(String queue) {
        return held.getOrDefault(queue, 0L);
    }

    private long sizeOf(Job job) {
        return job.width() * context.fairShare().weightOf(job.heldResources());
    }
}
