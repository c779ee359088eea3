package io.muster.policies.backfill;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.policies.model.Job;
import io.muster.policies.pool.Plan;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.queue.FairShareQueue;
import io.muster.policies.queue.QueueDebts;
import io.muster.policies.status.GroupStatus;
import io.muster.policies.status.PoolStatus.Reason;
import io.muster.policies.status.PoolStatus.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets the preemptible gangs of different queues take turns in a full pool: weighted round robin.
 *
 * <p>{@link QueueDebts} says which queues are owed time, {@link SliceRules} which gangs have had their slice, and a
 * {@link TurnPlanner} which of those to stop. A job for which gangs are stopped <em>has its turn</em>.
 * It goes first in the queue until it starts, so that no other job takes the workers.
 */
final class TimeSlices {
    /** A gang that has outlasted its slice is looked at again this many times in each further slice. */
    private static final int REVIEWS_PER_SLICE = 4;

    private final PoolContext pool;
    private final FairShareQueue queue;
    private final QueueDebts debts;
    private final SliceRules rules;
    private final Set<Job> withTurn = new LinkedHashSet<>();

    /** For each job that took its turn ahead of a blocked job, that blocked job. */
    private final Map<Job, Job> overtaken = new HashMap<>();

    private final Set<String> betweenTurns = new HashSet<>();
    private @Nullable Job blocked;

    TimeSlices(PoolContext pool, FairShareQueue queue, Duration slice) {
        this.pool = pool;
        this.queue = queue;
        this.debts = new QueueDebts(pool.settings().name(), Micros.of(slice), pool.context());
        this.rules = new SliceRules(Micros.of(slice), pool.context());
        queue.shareBy(debts);
    }

    void add(Job job) {
        if (job.turns().isBetweenTurns()) {
            betweenTurns.add(job.id());
        }
    }

    /** The job must have left the queue. */
    void remove(Job job) {
        betweenTurns.remove(job.id());
        withTurn.remove(job);
        job.setTurns(job.turns().withTurn(false));
    }

    void attemptEnded() {
        debts.count();
    }

    /** Brings the order of the queues up to date. */
    void beforePass() {
        Set<String> waiting = new HashSet<>(queue.queues());
        withTurn.forEach(job -> waiting.add(job.queue()));
        debts.update(
                waiting,
                waiting.isEmpty()
                        ? Set.of()
                        : pool.running().jobs().stream().map(Job::queue).collect(Collectors.toSet()));
    }

    /** When the gang is expected to give way to the job that the last pass found blocked, or {@link Micros#NEVER}. */
    long expectedEndOfTurn(Job gang) {
        boolean givesWay = blocked != null
                && !gang.queue().equals(blocked.queue())
                && gang.priority() <= blocked.priority()
                && debts.serviceWith(blocked.queue(), 0) <= debts.serviceWith(gang.queue(), 0);
        // A turn that is overdue must not make the autoscaler look again and again.
        return givesWay
                ? Math.max(rules.stoppableAt(gang), pool.context().now() + rules.slice() / REVIEWS_PER_SLICE)
                : Micros.NEVER;
    }

    Plan plan(PassResult pass) {
        long now = pool.context().now();
        boolean anyLostItsTurn = takeBackUnusableTurns(pass);
        overtaken
                .keySet()
                .removeIf(
                        job -> !job.turns().hasTurn() && !pool.running().jobs().contains(job));
        Job first = pass.blockedJob();
        blocked = first;
        if (anyLostItsTurn) {
            return new Plan(List.of(), now);
        }
        if (first == null
                || pass.claimsMachines()
                || pool.running().preemptible().isEmpty()) {
            return Plan.NOTHING;
        }
        TurnPlanner planner = new TurnPlanner(pool, debts, rules, overtaken, pass);
        planner.run(first, queue);
        planner.turns().forEach(job -> setHasTurn(job, true));
        // The next pass gives those jobs their part of the pool, and leases for them if they need other workers.
        return new Plan(planner.stops(), planner.turns().isEmpty() ? nextReview() : now);
    }

    /** Adds to the reasons that the jobs have without time slices. */
    GroupStatus.Explainer explainer(GroupStatus.Explainer others) {
        Set<String> ids = Set.copyOf(betweenTurns);
        String cause = "it gave up its workers after its time slice of "
                + Durations.format(Micros.toDuration(rules.slice())) + ", and waits for its next turn; it ";
        return (group, job, pending, isBusy) -> {
            Wait wait = others.explain(group, job, pending, isBusy);
            boolean isFull = wait.reason() == Reason.WORKERS_BUSY || wait.reason() == Reason.OTHERS_FIRST;
            return isFull && ids.contains(job.id()) ? new Wait(Reason.TIME_SLICE, cause + wait.message()) : wait;
        };
    }

    /** A job cannot use its turn if the pool has since shrunk, or has given the room to a more urgent job. */
    private boolean takeBackUnusableTurns(PassResult pass) {
        Set<Job> unusable = new LinkedHashSet<>(withTurn);
        pass.awaitingWorkers().forEach(allocation -> unusable.remove(allocation.job()));
        unusable.forEach(job -> setHasTurn(job, false));
        return !unusable.isEmpty();
    }

    private void setHasTurn(Job job, boolean value) {
        queue.remove(job);
        job.setTurns(job.turns().withTurn(value));
        queue.add(job);
        if (value) {
            withTurn.add(job);
        } else {
            withTurn.remove(job);
        }
    }

    private long nextReview() {
        long now = pool.context().now();
        Set<String> waiting = queue.queues();
        long next = Micros.NEVER;
        for (Job gang : pool.running().preemptible()) {
            if (waiting.size() > 1 || !waiting.contains(gang.queue())) {
                long at = rules.stoppableAt(gang);
                next = Math.min(next, at > now ? at : now + rules.slice() / REVIEWS_PER_SLICE);
            }
        }
        return next;
    }
}
