package io.muster.policies.routing;

import static java.util.stream.Collectors.joining;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.Lists;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.queue.DeadlinePromotions;
import io.muster.settings.PoolSettings;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * The rule {@code cheapest}. It chooses the pool in which the job is expected to cost least, among those in which it is
 * expected to meet its deadline. If there are none, it chooses the earliest end.
 *
 * <p>A busy pool may not come free when it is expected to. So a job waits for one only while a pool that has room could
 * still meet the deadline, and the rule asks for a decision before that time is up.
 */
final class CheapestPool implements RoutingRule {
    /** How many jobs are left waiting one by one. Behind them, one job stands for all with its request. */
    static final int DEPTH = 1000;

    /** Costs rest on measured speeds, so those that are this close count as equal. */
    private static final double EQUAL_COST = 1.05;

    /** A job stops waiting while it has this many times the time that it needs elsewhere, plus a second. */
    private static final double MARGIN = 1.1;

    private static final Comparator<Offer> BY_END = Comparator.comparingLong(Offer::end);

    /** What the job would cost in one pool, and when it would end there. */
    record Offer(PoolCandidate pool, double cost, long end, boolean startsNow) {}

    /** The offer that was taken, and what the job's user is told. */
    record Selection(Offer offer, Choice choice) {}

    private final long waitingTasks;
    private final SchedulingContext context;
    private final Projections projections;
    private int leftWaiting;
    private long wakeAt = Micros.NEVER;

    CheapestPool(List<PoolCandidate> candidates, long waitingTasks, SchedulingContext context) {
        this.waitingTasks = waitingTasks;
        this.context = context;
        this.projections = Projections.optimistic(candidates, context);
    }

    @Override
    public boolean reliesOnOrder() {
        return true;
    }

    @Override
    public long wakeAt() {
        return wakeAt;
    }

    @Override
    public Choice choose(Job job, List<PoolCandidate> candidates) {
        return select(job, candidates).choice;
    }

    Selection select(Job job, List<PoolCandidate> candidates) {
        long dueAt = DeadlinePromotions.isAllowed(job, context) ? job.dueAt() : Micros.NEVER;
        List<Offer> offers = Lists.map(fastEnoughFor(job, candidates), pool -> offerOf(pool, job));
        List<Offer> inTime = offers.stream().filter(offer -> offer.end <= dueAt).toList();
        long waitsUntil = inTime.stream()
                .filter(offer -> offer.startsNow && dueAt != Micros.NEVER)
                .mapToLong(offer -> dueAt - Math.round(MARGIN * (offer.end - context.now())) - Micros.SECOND)
                .max()
                .orElse(Micros.NEVER);
        List<Offer> allowed = context.now() < waitsUntil
                ? inTime
                : inTime.stream().filter(Offer::startsNow).toList();
        Offer best = allowed.isEmpty() ? Collections.min(offers, BY_END) : cheapestOf(allowed);
        if (!best.startsNow) {
            leftWaiting++;
            if (dueAt != Micros.NEVER && !allowed.isEmpty()) {
                wakeAt = Math.min(wakeAt, Math.min(waitsUntil, whenSlackCouldRunOut(best, dueAt)));
            }
        }
        projections.assign(job, best.pool);

        boolean stoppedWaiting = !allowed.isEmpty() && !best.equals(cheapestOf(inTime));
        Choice choice = new Choice(
                best.pool,
                () -> verdict(dueAt, allowed.isEmpty(), stoppedWaiting) + ": " + describe(offers),
                !best.startsNow && leftWaiting >= DEPTH);
        return new Selection(best, choice);
    }

    /** A pool in which the job would be stopped at its time limit is no bargain. */
    private List<PoolCandidate> fastEnoughFor(Job job, List<PoolCandidate> candidates) {
        List<PoolCandidate> fastEnough = candidates.stream()
                .filter(pool -> !projections.of(pool, job).isTooSlowFor(job))
                .toList();
        return fastEnough.isEmpty() ? candidates : fastEnough;
    }

    /** With a backlog, several jobs follow each other on a new worker, and share what its lease adds to the bill. */
    private Offer offerOf(PoolCandidate pool, Job job) {
        PoolSettings settings = pool.pool().settings();
        PoolProjection projection = projections.of(pool, job);
        WorkerKind kind = pool.kindFor(job);
        double runTime = (double) projection.runTimeOf(job);
        double jobsPerWorker = Math.max(1, (double) waitingTasks / pool.capacity(job));
        double perLease = Math.max(
                (double) context.history().latency(pool.name()).overhead() / jobsPerWorker,
                Micros.of(settings.minimumBilled()) / jobsPerWorker - runTime);
        double billed = job.width() * runTime + pool.workersToLease(job, kind) * perLease;
        double cost = billed
                / Micros.HOUR
                * settings.shape(kind.shape()).pricePerHour().doubleValue();
        return new Offer(pool, cost, projection.endOf(job), pool.canStart(job));
    }

    private static Offer cheapestOf(List<Offer> offers) {
        double least = offers.stream().mapToDouble(Offer::cost).min().orElseThrow();
        return offers.stream()
                .filter(offer -> offer.cost <= least * EQUAL_COST)
                .min(BY_END)
                .orElseThrow();
    }

    /**
     * When the job would be late if nothing ended meanwhile. Jobs may then need another pool's workers one after
     * another, and so cannot all wait for their last moment. The least interval keeps this from being a busy loop.
     */
    private long whenSlackCouldRunOut(Offer awaited, long dueAt) {
        long leastInterval = Math.max(Micros.SECOND, (awaited.end - context.now()) / 50);
        return context.now() + Math.max(dueAt - awaited.end, leastInterval);
    }

    private String verdict(long dueAt, boolean isLate, boolean stoppedWaiting) {
        if (dueAt == Micros.NEVER) {
            return "it was expected to cost least there";
        }
        if (isLate) {
            return "no pool was expected to meet its deadline, and this one to end it soonest";
        }
        String left = projections.formatTimeUntil(dueAt);
        return stoppedWaiting
                ? "with " + left + " to its deadline, it could not risk waiting for a cheaper pool"
                : "it was the cheapest pool that was expected to meet its deadline in " + left;
    }

    private String describe(List<Offer> offers) {
        return offers.stream()
                .map(offer -> "a cost of "
                        + BigDecimal.valueOf(offer.cost)
                                .round(new MathContext(3))
                                .stripTrailingZeros()
                                .toPlainString()
                        + " and an end after " + projections.formatTimeUntil(offer.end) + " in " + offer.pool.name())
                .collect(joining(", "));
    }
}
