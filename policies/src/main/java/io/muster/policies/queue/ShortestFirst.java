package io.muster.policies.queue;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.StartOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The order of a pool with {@code order: shortest}. A job is ranked as if it had been submitted later by a multiple of
 * its likely run time. So a shorter job passes it only if it was submitted within that delay, and no job passes it once
 * it has waited for {@link #LIMIT}.
 */
public final class ShortestFirst implements StartOrder {
    /** The longest delay, and the wait after which a job's queue and priority go by arrival again. */
    public static final long LIMIT = 48 * Micros.HOUR;

    private static final int DELAY_PER_RUN_TIME = 10;

    /** The least that a job of unknown length counts as, so that it gains nothing by saying nothing. */
    private static final long UNKNOWN_RUN_TIME = Micros.HOUR;

    /** How many jobs are ranked again after an attempt has ended. This bounds the work of a decision. */
    private static final int REVIEW_DEPTH = 200;

    private final SchedulingContext context;

    /** The waiting jobs' sort keys, with the one that was checked longest ago first. */
    private final Map<Job, Long> keys = new LinkedHashMap<>();

    public ShortestFirst(SchedulingContext context) {
        this.context = context;
    }

    @Override
    public int compare(Job one, Job other) {
        int order = Long.compare(keyOf(one), keyOf(other));
        return order == 0 ? BY_ARRIVAL.compare(one, other) : order;
    }

    /** The time from which no shorter job passes this one. */
    public long overdueAt(Job job) {
        return withoutPriority(job.effectiveSubmitTime(), job) + LIMIT;
    }

    public boolean mayBePassed(Job job) {
        return context.now() < overdueAt(job);
    }

    /**
     * Whether the job may take a firm reservation from its holder. A later and shorter peer may within the holder's delay.
     * An older one that is overdue may until the holder is overdue too, so a series of them cannot starve it.
     */
    public boolean takesReservationFrom(Job job, Job holder) {
        if (!keys.containsKey(job)
                || !keys.containsKey(holder)
                || !job.queue().equals(holder.queue())
                || job.priority() != holder.priority()) {
            return false;
        }
        return job.effectiveSubmitTime() < holder.effectiveSubmitTime()
                ? !mayBePassed(job) && mayBePassed(holder)
                : compare(job, holder) < 0 && context.now() < withoutPriority(keyOf(holder), holder);
    }

    void add(Job job) {
        keys.put(job, presentKeyOf(job));
    }

    void remove(Job job) {
        keys.remove(job);
    }

    /** Checks the next jobs in turn, and returns those whose likely run time has changed since they were added. */
    List<Job> outdated() {
        List<Job> checked = keys.keySet().stream().limit(REVIEW_DEPTH).toList();
        checked.forEach(job -> keys.put(job, requireNonNull(keys.remove(job))));
        return checked.stream().filter(job -> keyOf(job) != presentKeyOf(job)).toList();
    }

    private long presentKeyOf(Job job) {
        long runTime = context.history().likelyRunTime(job.submission(), job.width());
        if (!context.history().knowsRunTimeOf(job.submission())) {
            runTime = Math.max(runTime, UNKNOWN_RUN_TIME);
        }
        return job.effectiveSubmitTime() + Math.min(LIMIT, DELAY_PER_RUN_TIME * Math.min(LIMIT, runTime));
    }

    private long keyOf(Job job) {
        return requireNonNull(keys.get(job));
    }

    /** Turns a sort key back into a time, by taking out the head start that priority gives. */
    private long withoutPriority(long key, Job job) {
        return key + job.priority() * context.ageing();
    }
}
