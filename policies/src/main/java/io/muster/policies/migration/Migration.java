package io.muster.policies.migration;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.facts.Turns;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.NextStart;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.pool.Pool;
import io.muster.policies.pool.SpareWorkers;
import io.muster.policies.reservations.ReservedCapacity;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Moves preemptible gangs to cheaper pools of their route, through their checkpoints, when a {@link Move} pays.
 *
 * <p>The new workers are leased while the gang still runs, and it is stopped only once they are idle. Its route then
 * sends it to them. A move begins only while no job waits in the route's pools: a waiting job needs the cheap workers
 * more, and would keep the dear ones from being released.
 */
public final class Migration {
    private static final int MAX_MOVES = 3;

    private final Map<String, List<Pool>> poolsByRoute;
    private final List<Pool> pools;
    private final Predicate<Job> wouldWaitForQuota;
    private final SchedulingContext context;

    /** The gangs that are being stopped in order to move. Their new workers are kept until they have. */
    private final Map<Job, Move> stopping = new LinkedHashMap<>();

    /** How many workers each pool is about to lose to the moves of this decision. */
    private final Map<Pool, Integer> leaving = new HashMap<>();

    /** The pools of each route in which jobs waited at the latest plan. */
    private final List<List<Pool>> postponed = new ArrayList<>();

    private long wakeAt;

    /** {@code poolsByRoute} has the pools of each route that asks for migration. */
    public Migration(
            Map<String, List<Pool>> poolsByRoute, Predicate<Job> wouldWaitForQuota, SchedulingContext context) {
        this.poolsByRoute = poolsByRoute;
        this.pools = poolsByRoute.values().stream()
                .flatMap(List::stream)
                .filter(pool -> pool.spareWorkers() != null)
                .distinct()
                .toList();
        this.wouldWaitForQuota = wouldWaitForQuota;
        this.context = context;
    }

    /** Runs after jobs are routed, and before the pools' policies. */
    public void plan() {
        wakeAt = Micros.NEVER;
        leaving.clear();
        postponed.clear();
        pools.forEach(pool -> spareOf(pool).clear());
        stopping.keySet().removeIf(job -> !job.isStopping());
        stopping.values().forEach(this::keepWorkers);
        poolsByRoute.forEach((route, own) -> {
            if (noJobWaitsIn(own)) {
                own.forEach(pool -> planMovesFrom(pool, route));
            } else {
                postponed.add(own);
            }
        });
    }

    /** When to plan again. That is at once if the pools have since started the last waiting jobs of a route. */
    public long wakeAt() {
        return postponed.stream().anyMatch(Migration::noJobWaitsIn) ? context.now() : wakeAt;
    }

    private static boolean noJobWaitsIn(List<Pool> pools) {
        return pools.stream().allMatch(pool -> pool.waiting().isEmpty());
    }

    /** A machine that has joined stays, and is billed, whether or not it has a task. */
    private void planMovesFrom(Pool pool, String route) {
        if (pool.settings().isExternal() || !pool.isInService()) {
            return;
        }
        ReservedCapacity reserved = pool.calendar().isEmpty() ? null : ReservedCapacity.ofDue(pool.calendar());
        for (Job job : pool.running().preemptible()) {
            // A queue pays for its reserved workers whether or not it uses them.
            boolean isPaidFor = reserved != null && reserved.isOnReservedWorkers(job);
            Move move =
                    job.submission().pool().equals(route) && !isPaidFor && mayMove(job) ? bestMove(job, pool) : null;
            if (move != null) {
                double saving = move.saving(releasedBy(move));
                if (keepWorkers(move)) {
                    stop(move, saving);
                }
            }
        }
    }

    private boolean mayMove(Job job) {
        if (!job.spec().checkpoint()
                || job.isStopping()
                || hasLostAWorker(job)
                || !job.original().copies().isEmpty()
                || job.spec().hold()
                || wouldWaitForQuota.test(job)) {
            return false;
        }
        // A job that has only just begun may be far shorter than its estimate, or may still be fetching its files.
        long elapsed = job.elapsed(context.now());
        long tooEarly = 2 * Move.saveTime(job) - elapsed;
        if (tooEarly > 0) {
            wakeAt = Math.min(wakeAt, context.now() + tooEarly);
        }
        return tooEarly <= 0 && elapsed < Turns.allowedFor(job.record());
    }

    /** A gang goes on if it loses the worker of a task that has ended. A move would have to lease that worker again. */
    private static boolean hasLostAWorker(Job job) {
        return requireNonNull(job.attempt()).record().placements().stream().anyMatch(TaskPlacement::wasLost);
    }

    private @Nullable Move bestMove(Job job, Pool from) {
        long remaining = Move.remainingTime(job, context);
        List<String> left = job.record().attemptsOfRun().stream()
                .filter(attempt ->
                        attempt.outcome() != null && attempt.outcome().movesTo() != null)
                .map(AttemptRecord::pool)
                .toList();
        if (remaining == 0 || left.size() >= MAX_MOVES) {
            return null;
        }
        Move best = null;
        double most = 0;
        for (Pool to : requireNonNull(poolsByRoute.get(job.submission().pool()))) {
            if (to.equals(from) || left.contains(to.settings().name()) || !isOpenTo(to, job)) {
                continue;
            }
            for (WorkerKind kind : to.workers().kindsFor(job)) {
                Move move = new Move(job, remaining, from, to, kind, context);
                double saving = isPossible(move) ? move.saving(releasedBy(move)) : 0;
                if (saving > most) {
                    best = move;
                    most = saving;
                }
            }
        }
        return best;
    }

    /** The idle workers of a pool in which a gang is stopping in order to grow are meant for that gang. */
    private static boolean isOpenTo(Pool pool, Job job) {
        return pool.isInService()
                && pool.spareWorkers() != null
                && pool.settings().whyUnsupported(job.spec()).isEmpty()
                && pool.shortageFor(job).isEmpty()
                && pool.running().growable().stream().noneMatch(Job::isStopping);
    }

    private static boolean isPossible(Move move) {
        return move.isCheaper()
                && spareOf(move.to()).obtainable(move.job(), move.kind())
                        >= move.job().width()
                && move.endsInTime();
    }

    private int releasedBy(Move move) {
        Pool pool = move.from();
        int width = move.job().width();
        int aboveMinimum = pool.running().tasks()
                - leaving.getOrDefault(pool, 0)
                - pool.settings().minWorkers();
        return move.leavesPlainWorkers() ? Math.max(0, Math.min(width, aboveMinimum)) : width;
    }

    private boolean keepWorkers(Move move) {
        leaving.merge(move.from(), move.job().width(), Integer::sum);
        return spareOf(move.to()).keep(move.job(), move.kind());
    }

    private void stop(Move move, double saving) {
        Job job = move.job();
        String pool = move.to().settings().name();
        String amount = BigDecimal.valueOf(saving).round(new MathContext(3)).toPlainString();
        job.nextStart().setLease(new NextStart.Lease(move.kind(), job.width()));
        job.nextStart().setGrowsIn(pool);
        stopping.put(job, move);
        move.from().attempts().endTurn(job, Outcome.movedTo(pool, "which is expected to cost " + amount + " less"));
    }

    private static SpareWorkers spareOf(Pool pool) {
        return requireNonNull(pool.spareWorkers());
    }
}
