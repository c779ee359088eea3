package io.muster.policies.gates;

import io.muster.policies.attempts.PreemptionSelector;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.StartOrder;
import io.muster.policies.queue.DeadlinePromotions;
import io.muster.policies.queue.FairShareQueue;
import io.muster.policies.status.PendingStatus;
import io.muster.policies.status.PoolStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Admits one queue's jobs to their pools as far as they fit in the queue's limits on workers, CPUs, memory and GPUs.
 *
 * <p>Jobs over the quota are admitted in order: a later job waits even if it would fit, so a wide job cannot starve. But
 * a job waits only behind jobs that lack something that it needs too, so a full GPU quota holds no job without GPUs.
 *
 * <p>An elastic job is admitted once its least width fits, and may then be as wide as the quota has room for.
 */
final class QueueQuota {
    /** What one task of a job takes of each limit that it uses, and for how many tasks the job has its quota. */
    private static final class Claim {
        final Map<QuotaLimit, Long> perTask = new LinkedHashMap<>();
        int tasks;

        long of(QuotaLimit limit) {
            return tasks * perTask.getOrDefault(limit, 0L);
        }
    }

    private final String queue;
    private final List<QuotaLimit> limits;
    private final SchedulingContext context;
    private final ChangeLog changes;
    private final DeadlinePromotions promoted;
    private final StartOrder order;
    private final Map<Job, Claim> claims = new HashMap<>();

    /** The jobs that wait for their quota. */
    private final JobsByLimits held;

    /** The jobs that have their quota and wait in a pool. */
    private final JobsByLimits admitted;

    private final Set<Job> running = new LinkedHashSet<>();

    /** The admitted jobs that are elastic, and the running ones that could grow. */
    private final Set<Job> elastic = new LinkedHashSet<>();

    private boolean elasticJobStarted;

    QueueQuota(String queue, List<QuotaLimit> limits, SchedulingContext context, ChangeLog changes) {
        this.queue = queue;
        this.limits = limits;
        this.context = context;
        this.changes = changes;
        this.promoted = new DeadlinePromotions(context);
        this.order = orderPromoting(promoted::contains, context);
        this.held = new JobsByLimits(order, this::limitsOf);
        this.admitted = new JobsByLimits(order, this::limitsOf);
    }

    /** A pool's look-ahead cannot see a held job, so a job whose deadline is near goes first without one. */
    private static StartOrder orderPromoting(Predicate<Job> isPromoted, SchedulingContext context) {
        long lead = FairShareQueue.STARVATION_PERIODS * context.ageing();
        return StartOrder.by(job -> isPromoted.test(job)
                ? Math.min(job.effectiveSubmitTime(), job.dueAt() - lead)
                : job.effectiveSubmitTime());
    }

    /** Returns true if the job has got its quota. Otherwise the job is held. */
    boolean tryAdmit(Job job) {
        if (isUnlimited(job)) {
            return true;
        }
        for (QuotaLimit limit : limitsOf(job)) {
            if (needOf(job, limit) > limit.amount()) {
                reportHold(
                        job,
                        limit,
                        ", but " + limit.setting() + " of queue " + queue + " is now " + limit.describeAmount());
                return false;
            }
        }
        if (isNext(job)) {
            admit(job);
            return true;
        }
        hold(job);
        return false;
    }

    /** Asks for a job that has no claim, and leaves it without one. */
    boolean hasRoomFor(Job job) {
        boolean fits = isNext(job);
        claims.remove(job);
        return fits;
    }

    void remove(Job job) {
        if (claims.containsKey(job)) {
            held.remove(job);
            admitted.remove(job);
            running.remove(job);
            elastic.remove(job);
            resize(job, 0);
            promoted.remove(job);
            claims.remove(job);
        }
    }

    void attemptStarted(Job job) {
        remove(job);
        if (isUnlimited(job)) {
            return;
        }
        running.add(job);
        resize(job, job.width());
        elasticJobStarted |= job.request().isElastic();
        if (job.request().isElastic() && job.spec().preemptible()) {
            elastic.add(job);
            job.setMaxWidth(job.width());
        }
    }

    boolean holdsAnyJob() {
        return held.firstWithout(Set.of()) != null;
    }

    /** Whether an elastic job has started since the last review. It may have left quota to others, or may grow. */
    boolean needsReview() {
        return elasticJobStarted;
    }

    /** Admits held jobs in order. The first that does not fit takes quota from later jobs, waiting or preemptible. */
    void review(Gate.Control control) {
        elasticJobStarted = false;
        demoteExpired();
        Set<QuotaLimit> reserved = new HashSet<>();
        for (Job first = held.firstWithout(reserved); first != null; first = held.firstWithout(reserved)) {
            List<QuotaLimit> lacking = shortLimitsOf(first);
            Job later = lacking.isEmpty() ? null : admitted.lastWithAnyOf(limitsToRecall(first, lacking));
            if (lacking.isEmpty()) {
                held.remove(first);
                changes.add(first, PendingStatus.onArrival(first.width()));
                admit(first);
                control.sendToTarget(first);
            } else if (later != null && order.compare(first, later) < 0) {
                remove(later);
                control.recallFromTarget(later);
                hold(later);
            } else {
                for (Job victim : victimsFor(first, lacking)) {
                    control.preempt(victim, first);
                }
                reserved.addAll(lacking);
            }
        }
        elastic.forEach(job -> widen(job, reserved));
        elastic.stream().filter(running::contains).forEach(job -> resize(job, job.width()));
    }

    /**
     * While a limit would be short even without the later jobs, only those that use it are recalled. Any other would be
     * admitted again at once, and so on in every review.
     */
    private List<QuotaLimit> limitsToRecall(Job job, List<QuotaLimit> lacking) {
        List<QuotaLimit> stillShort = lacking.size() == 1
                ? lacking
                : lacking.stream()
                        .filter(limit -> shortfallAfterRecalls(job, limit) > 0)
                        .toList();
        return stillShort.isEmpty() ? lacking : stillShort;
    }

    private long shortfallAfterRecalls(Job job, QuotaLimit limit) {
        long recalled = admitted.after(job, limit)
                .mapToLong(later -> claimOf(later).of(limit))
                .sum();
        return needOf(job, limit) - limit.free() - recalled;
    }

    /** Gives the job what is free. A running job gives it back after the review, and takes it if it starts again. */
    private void widen(Job job, Set<QuotaLimit> reserved) {
        long tasks = claimOf(job).tasks;
        long widest = job.request().maxTasks();
        for (Map.Entry<QuotaLimit, Long> use : claimOf(job).perTask.entrySet()) {
            long free = reserved.contains(use.getKey())
                    ? 0
                    : Math.max(0, use.getKey().free());
            widest = Math.min(widest, tasks + free / use.getValue());
        }
        job.setMaxWidth((int) widest);
        resize(job, (int) widest);
    }

    private void demoteExpired() {
        for (Job job : promoted.expired()) {
            // Demotion changes the job's sort key, so the job must be out of its set meanwhile.
            JobsByLimits set = claimOf(job).tasks > 0 ? admitted : held;
            set.remove(job);
            promoted.remove(job);
            set.add(job);
        }
    }

    private List<Job> victimsFor(Job preemptor, List<QuotaLimit> lacking) {
        StartOrder orderIfRequeued = orderPromoting(job -> DeadlinePromotions.isEligible(job, context), context);
        List<Job> candidates = running.stream()
                .filter(job -> job.spec().preemptible() && orderIfRequeued.compare(preemptor, job) < 0)
                .toList();
        List<PreemptionSelector.Shortage> shortages = new ArrayList<>();
        for (QuotaLimit limit : lacking) {
            ToLongFunction<Job> heldBy = job -> claimOf(job).of(limit);
            long stopping = candidates.stream()
                    .filter(Job::isStopping)
                    .mapToLong(heldBy)
                    .sum();
            shortages.add(new PreemptionSelector.Shortage(shortfallAfterRecalls(preemptor, limit) - stopping, heldBy));
        }
        return PreemptionSelector.select(preemptor, shortages, candidates, context);
    }

    private boolean isNext(Job job) {
        return shortLimitsOf(job).isEmpty() && held.lastWithAnyOf(limitsOf(job)) == null;
    }

    private List<QuotaLimit> shortLimitsOf(Job job) {
        return limitsOf(job).stream()
                .filter(limit -> needOf(job, limit) > limit.free())
                .toList();
    }

    /** A job that uses none of the limits is not tracked at all. */
    private boolean isUnlimited(Job job) {
        return limits.stream().allMatch(limit -> limit.perTask(job) == 0);
    }

    private Set<QuotaLimit> limitsOf(Job job) {
        return claimOf(job).perTask.keySet();
    }

    private long needOf(Job job, QuotaLimit limit) {
        return job.width() * claimOf(job).perTask.getOrDefault(limit, 0L);
    }

    private Claim claimOf(Job job) {
        return claims.computeIfAbsent(job, same -> {
            Claim claim = new Claim();
            limits.forEach(limit -> claim.perTask.put(limit, limit.perTask(job)));
            claim.perTask.values().removeIf(each -> each == 0);
            return claim;
        });
    }

    private void resize(Job job, int tasks) {
        Claim claim = claimOf(job);
        claim.perTask.forEach((limit, each) -> limit.use(each * (tasks - claim.tasks)));
        claim.tasks = tasks;
    }

    private void admit(Job job) {
        promoted.addIfEligible(job);
        admitted.add(job);
        resize(job, job.width());
        if (job.request().isElastic()) {
            elastic.add(job);
            job.setMaxWidth(job.width());
        }
    }

    private void hold(Job job) {
        promoted.addIfEligible(job);
        held.add(job);
        QuotaLimit limit = Stream.concat(shortLimitsOf(job).stream(), limitsOf(job).stream())
                .findFirst()
                .orElseThrow();
        reportHold(
                job,
                limit,
                "; queue " + queue + " may hold " + limit.describeAmount()
                        + " at once, and other jobs of its own have them or come first");
    }

    private void reportHold(Job job, QuotaLimit limit, String why) {
        changes.addHold(job, PoolStatus.Reason.QUEUE_LIMIT, "needs " + limit.describe(needOf(job, limit)) + why);
    }
}
