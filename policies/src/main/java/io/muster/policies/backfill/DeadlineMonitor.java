package io.muster.policies.backfill;

import static java.util.Objects.requireNonNull;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.attempts.LimitProfiles;
import io.muster.policies.history.RuntimeEstimate;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.StartOrder;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.queue.DeadlinePromotions;
import io.muster.policies.queue.FairShareQueue;
import io.muster.policies.reservations.ReservedProjection;
import io.muster.policies.status.Load;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the jobs that would miss their deadline, and promotes them or refuses them. It projects the queue onto an
 * {@link AvailabilityProfile} in order, using expected run times and no backfilling.
 */
final class DeadlineMonitor {
    /** How many waiting jobs are projected one by one. The jobs behind them are estimated together. */
    private static final int LOOK_AHEAD_DEPTH = 500;

    /** The most waiting jobs with a deadline that one check looks at. */
    private static final int MAX_CHECKED_DEADLINES = 10_000;

    private final PoolContext pool;
    private final SchedulingContext context;
    private final FairShareQueue queue;

    /** The waiting jobs whose deadline has not passed, in the queues that let deadlines go first. */
    private final NavigableSet<Job> waiting = new TreeSet<>(StartOrder.BY_DEADLINE);

    private final NavigableSet<Job> notPromoted = new TreeSet<>(StartOrder.BY_DEADLINE);

    private final DeadlinePromotions promoted;

    DeadlineMonitor(PoolContext pool, FairShareQueue queue) {
        this.pool = pool;
        this.context = pool.context();
        this.queue = queue;
        this.promoted = new DeadlinePromotions(context);
    }

    void add(Job job) {
        if (DeadlinePromotions.isAllowed(job, context)) {
            waiting.add(job);
            notPromoted.add(job);
        }
    }

    void remove(Job job) {
        waiting.remove(job);
        notPromoted.remove(job);
        promoted.remove(job);
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** Promotes the jobs that would miss their deadline in their turn, and demotes those that can no longer meet it. */
    void review() {
        while (!waiting.isEmpty() && waiting.first().dueAt() < context.now()) {
            queue.setPromoted(waiting.first(), false);
            remove(waiting.first());
        }
        if (waiting.isEmpty()) {
            return;
        }
        Predicate<Job> getsWorkersInTime = getsWorkersInTime();
        for (Job job : promoted.expired(getsWorkersInTime)) {
            queue.setPromoted(job, false);
            promoted.remove(job);
            notPromoted.add(job);
        }
        // Each promotion delays other jobs, which may then need one too.
        for (int round = 0; round < 3 && !notPromoted.isEmpty(); round++) {
            List<Job> atRisk = atRisk(getsWorkersInTime.and(this::isEligible));
            if (atRisk.isEmpty()) {
                return;
            }
            for (Job job : atRisk) {
                queue.setPromoted(job, true);
                promoted.addIfEligible(job);
                notPromoted.remove(job);
            }
        }
    }

    /**
     * Says why the jobs should be refused. It assumes the order that suits deadlines best: earliest deadline first,
     * before all other jobs.
     */
    Optional<String> refusal(List<Job> submitted) {
        List<Job> strict = submitted.stream()
                .filter(job -> context.fairShare().queue(job.queue()).refusesLateJobs())
                .toList();
        if (strict.isEmpty()) {
            return Optional.empty();
        }
        if (waiting.size() >= MAX_CHECKED_DEADLINES) {
            return Optional.of("10,000 jobs with a deadline wait in pool "
                    + pool.settings().name() + ", and no more can be checked");
        }
        NavigableSet<Job> all = new TreeSet<>(waiting);
        // A waiting job that is being updated is judged against itself as it was.
        List<Job> replaced = submitted.size() == 1
                ? all.stream()
                        .filter(job -> job.arrival() == submitted.get(0).arrival())
                        .toList()
                : List.of();
        replaced.forEach(all::remove);
        all.addAll(submitted);
        // A job that cannot be promoted takes no workers from those that can.
        all.removeIf(job -> !isEligible(job));
        all.addAll(strict);
        Map<Job, Long> misses = lateEnds(all);
        for (Job job : strict) {
            if (misses.containsKey(job)) {
                return Optional.of("job " + job.id() + " cannot meet its deadline: " + describeLateness(job, misses));
            }
        }
        strict.forEach(all::remove);
        replaced.stream().filter(this::isEligible).forEach(all::add);
        misses.keySet().removeAll(lateEnds(all).keySet());
        return misses.keySet().stream()
                .findFirst()
                .map(other -> "job " + strict.get(0).id() + " would make job " + other.id() + " miss its deadline: "
                        + describeLateness(other, misses));
    }

    /**
     * Tests whether a promoted job would have its workers by its latest start. A running gang counts as ending now if
     * it can be preempted, is stopping, or has an unknown run time.
     */
    private Predicate<Job> getsWorkersInTime() {
        List<Job> staying = pool.running().jobs().stream()
                .filter(job -> !job.spec().preemptible()
                        && !job.isStopping()
                        && context.estimate(job).basis() != RuntimeEstimate.Basis.UNKNOWN)
                .toList();
        AvailabilityProfile profile = AvailabilityProfile.of(staying, context::expectedEnd);
        profile.add(
                context.now(),
                pool.settings().maxWorkers()
                        - staying.stream().mapToInt(Job::width).sum());
        LimitProfiles limits = new LimitProfiles(pool.workers(), staying, context);
        return job -> pool.calendar()
                        .earliestStart(job, Math.max(profile.earliestStart(job.width()), limits.earliestStart(job)))
                <= DeadlinePromotions.latestStart(job, context);
    }

    private List<Job> atRisk(Predicate<Job> canBeSaved) {
        int widest = pool.settings().maxWorkers();
        FairShareQueue.FairShareIterator order = queue.iterator(widest);
        Projection projection = new Projection();
        Map<Job, Long> ends = new HashMap<>();
        long tasksBehind = queue.tasks();
        for (int depth = 0; depth < LOOK_AHEAD_DEPTH && ends.size() < notPromoted.size(); depth++) {
            Job job = order.next(any -> true);
            if (job == null) {
                break;
            }
            order.countAllocation(job, job.width());
            tasksBehind -= job.width();
            long end = projection.append(job);
            if (notPromoted.contains(job)) {
                ends.put(job, end);
            }
        }
        long lastStart = projection.start
                + Math.round(
                        Math.min(1e18, (double) tasksBehind * context.history().typicalRunTime() / widest));
        return Stream.concat(
                        ends.keySet().stream().filter(canBeSaved),
                        notPromoted.stream()
                                .limit(MAX_CHECKED_DEADLINES)
                                .filter(canBeSaved)
                                .limit(LOOK_AHEAD_DEPTH))
                .filter(job -> context.estimate(job).basis() == RuntimeEstimate.Basis.UNKNOWN
                        || ends.getOrDefault(
                                        job, lastStart + context.estimate(job).runTime())
                                > job.dueAt())
                .toList();
    }

    private boolean isEligible(Job job) {
        return DeadlinePromotions.isEligible(job, context);
    }

    /** The jobs that would miss their deadline in this order, each with its expected end. */
    private Map<Job, Long> lateEnds(Collection<Job> inOrder) {
        Projection projection = new Projection();
        Map<Job, Long> misses = new LinkedHashMap<>();
        for (Job job : inOrder) {
            long end = projection.append(job);
            if (end > job.dueAt()) {
                misses.put(job, end);
            }
        }
        return misses;
    }

    private String describeLateness(Job job, Map<Job, Long> ends) {
        if (job.width() > pool.workers().capacity()) {
            return "pool " + pool.settings().name() + " has "
                    + Text.count(pool.workers().capacity(), "worker") + " until more machines join";
        }
        long late = requireNonNull(ends.get(job)) - job.dueAt();
        return "it is expected to end " + Durations.format(Duration.ofSeconds(late / Micros.SECOND + 1)) + " after "
                + Micros.toInstant(job.dueAt()).truncatedTo(ChronoUnit.SECONDS) + ", with a run time of "
                + Durations.format(Micros.toDuration(context.estimate(job).runTime() / 1000 * 1000))
                + " as corrected for its queue and name";
    }

    /** Starts jobs one after another, each as soon as enough workers are expected to be free. */
    private final class Projection {
        private final AvailabilityProfile profile =
                AvailabilityProfile.of(pool.running().jobs(), context::expectedEnd);
        private final LimitProfiles limits =
                new LimitProfiles(pool.workers(), pool.running().jobs(), context);
        private final ReservedProjection windows = new ReservedProjection(pool.calendar(), profile);
        private long start = context.now();

        Projection() {
            Load load = pool.workers().load();
            profile.add(start, load.idle());
            profile.add(
                    start + pool.latency().lease(),
                    pool.workers().capacity() - load.ready() - pool.workers().draining());
        }

        long append(Job job) {
            long runTime = context.estimate(job).runTime();
            long earliest = Math.max(profile.earliestStart(job.width()), limits.earliestStart(job));
            long allowed = pool.calendar()
                    .earliestStart(
                            job,
                            Math.max(Math.max(start, earliest), job.submission().startsAfter()));
            long onReserved = windows.startOnReservedWorkers(job, allowed, runTime);
            if (onReserved != Micros.NEVER) {
                return AvailabilityProfile.endOf(onReserved, runTime);
            }
            if (job.submission().startsAfter() > start || allowed > Math.max(start, earliest)) {
                // It leaves the workers to the jobs behind it until then.
                return AvailabilityProfile.endOf(allowed, runTime);
            }
            long at = profile.reserve(
                    job.width(), windows.earliestStart(job, Math.max(start, limits.earliestStart(job))), runTime);
            limits.reserve(job, at, runTime);
            start = at == Micros.NEVER ? start : at;
            return AvailabilityProfile.endOf(at, runTime);
        }
    }
}
