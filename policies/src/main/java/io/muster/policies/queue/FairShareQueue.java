package io.muster.policies.queue;

import static java.util.Objects.requireNonNull;

import io.muster.policies.facts.GangRequest;
import io.muster.policies.history.DecayedUsage;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.StartOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Waiting jobs in the order in which they get their turn. Promoted jobs go first, earliest deadline first. Next come
 * the jobs of the highest priority, which a lower priority reaches by ageing. Among those, the queue that has used
 * least for its weight goes first.
 */
public final class FairShareQueue {
    /** A job that has led its queue for this many ageing periods goes before all others, so that none starves. */
    public static final int STARVATION_PERIODS = 24;

    private final List<String> pools;
    private final Predicate<Job> isPromoted;
    private final SchedulingContext context;
    private final Map<String, JobQueue> byQueue = new LinkedHashMap<>();
    private final JobQueue promoted;
    private final Function<Job, GangRequest> keyOf;
    private @Nullable QueueDebts debts;
    private @Nullable ShortestFirst shortest;
    private long tasks;

    /**
     * A queue's usage is summed over {@code pools}. {@code isPromoted} must not change its answer for a job while that
     * job is in this queue.
     */
    public FairShareQueue(
            List<String> pools,
            Function<Job, GangRequest> keyOf,
            Predicate<Job> isPromoted,
            SchedulingContext context) {
        this.pools = pools;
        this.keyOf = keyOf;
        this.promoted = new JobQueue(StartOrder.BY_DEADLINE, keyOf, null);
        this.isPromoted = isPromoted;
        this.context = context;
    }

    /** Orders the queues by what they are owed in a pool with time slices, in place of their usage. */
    public void shareBy(QueueDebts owed) {
        debts = owed;
    }

    /** Lets a queue's shorter jobs pass its longer ones. Call this before any job is added. */
    public void orderBy(ShortestFirst order) {
        shortest = order;
    }

    /** The order within a queue, or null if jobs go by arrival. */
    public @Nullable ShortestFirst shortestFirst() {
        return shortest;
    }

    /** Ranks jobs again by what has been learnt of run times. No iterator may be in use. */
    public void reviewOrder() {
        for (Job job : shortest == null ? List.<Job>of() : shortest.outdated()) {
            JobQueue jobs = requireNonNull(byQueue.get(job.queue()));
            jobs.remove(job);
            jobs.add(job);
        }
    }

    /** Whether the order within a queue lets {@code job} take a firm reservation from its holder. */
    public boolean passesHolder(Job job, Job holder) {
        return shortest != null && !isStarving(holder) && shortest.takesReservationFrom(job, holder);
    }

    /** Whether the passing of time cannot change the order of the jobs that wait now. */
    public boolean hasFixedOrder() {
        return byQueue.size() == 1 && promoted.isEmpty() && shortest == null;
    }

    /** The queues that have waiting jobs which are not promoted. */
    public Set<String> queues() {
        return byQueue.keySet();
    }

    public long tasks() {
        return tasks;
    }

    public void add(Job job) {
        (isPromoted.test(job)
                        ? promoted
                        : byQueue.computeIfAbsent(
                                job.queue(),
                                queue -> new JobQueue(StartOrder.BY_EFFECTIVE_SUBMIT_TIME, keyOf, shortest)))
                .add(job);
        tasks += job.request().minTasks();
    }

    public void remove(Job job) {
        JobQueue jobs = jobQueueOf(job);
        boolean found = jobs != null && jobs.remove(job);
        byQueue.computeIfPresent(job.queue(), (queue, own) -> own.isEmpty() ? null : own);
        tasks -= found ? job.request().minTasks() : 0;
    }

    public void setPromoted(Job job, boolean value) {
        remove(job);
        job.setPromoted(value);
        add(job);
    }

    /** Whether {@code job} is urgent enough to take the reservation from {@code other}. */
    public boolean outranks(Job job, Job other) {
        if (isStarving(other)) {
            return false;
        }
        if (isPromoted.test(job) || isPromoted.test(other)) {
            return isPromoted.test(job) && (!isPromoted.test(other) || job.dueAt() < other.dueAt());
        }
        return !hasAgedTo(other, job.priority());
    }

    public FairShareIterator iterator(int widest) {
        return new FairShareIterator(widest);
    }

    private @Nullable JobQueue jobQueueOf(Job job) {
        return isPromoted.test(job) ? promoted : byQueue.get(job.queue());
    }

    private boolean hasAgedTo(Job job, int priority) {
        return context.now() - job.effectiveSubmitTime() >= priority * context.ageing();
    }

    public boolean isStarving(Job job) {
        JobQueue jobs = jobQueueOf(job);
        return jobs != null && jobs.timeAtFront(job, context.now()) >= STARVATION_PERIODS * context.ageing();
    }

    /** One queue's position and usage during an iteration. */
    private final class QueueShare {
        final JobQueue.Cursor cursor;
        final double weight;
        double usage;
        long held;

        QueueShare(String queue, JobQueue.Cursor cursor) {

            this.cursor = cursor;
            this.weight = context.fairShare().queue(queue).weight();
            for (String pool : byQueue.size() == 1 ? List.<String>of() : pools) {
                DecayedUsage decayed = context.history().usage(pool, queue);
                usage += decayed.asOf(context.now());
                held += decayed.held();
            }
            usage = debts == null ? usage : debts.usage(queue);
        }
    }

    /** Goes once through the waiting jobs, in turn. The order follows the workers that jobs are charged on the way. */
    public final class FairShareIterator {
        private final JobQueue.Cursor promotedJobs;
        private final Map<String, QueueShare> shares = new LinkedHashMap<>();

        private @Nullable Job skipped;

        private FairShareIterator(int widest) {
            promotedJobs = promoted.cursor(widest, context.now());
            byQueue.forEach((queue, jobs) ->
                    shares.put(queue, new QueueShare(queue, jobs.cursor(widest, context.now()))));
        }

        /**
         * Returns the next job that fits. When a job does not fit, every job with the same request is skipped for the
         * rest of the iteration.
         */
        public @Nullable Job next(Predicate<Job> fits) {
            List<Job> heads = new ArrayList<>();
            for (QueueShare share : shares.values()) {
                Job head = share.cursor.peek(fits);
                if (head != null) {
                    heads.add(head);
                }
            }
            Job next = choose(heads, promotedJobs.peek(fits));
            if (next != null) {
                advancePast(next);
            }
            return next != null && next.equals(skipped) ? next(fits) : next;
        }

        /** Leaves out a job that the caller serves out of turn. */
        public void skip(Job job) {
            skipped = job;
            advancePast(job);
        }

        public void skipAllLike(Job job) {
            cursorOf(job).skipAllLike(job);
        }

        /** Counts the job's workers against its queue for the rest of the iteration. */
        public void countAllocation(Job job, int width) {
            QueueShare share = shares.get(job.queue());
            if (share != null) {
                share.held += width * context.fairShare().weightOf(job.heldResources());
            }
        }

        private void advancePast(Job job) {
            cursorOf(job).skip(job);
        }

        private JobQueue.Cursor cursorOf(Job job) {
            return isPromoted.test(job) ? promotedJobs : shareOf(job).cursor;
        }

        private @Nullable Job choose(List<Job> heads, @Nullable Job firstPromoted) {
            if (firstPromoted == null && heads.size() <= 1) {
                return heads.isEmpty() ? null : heads.get(0);
            }
            return heads.stream()
                    .filter(FairShareQueue.this::isStarving)
                    .min(StartOrder.BY_ARRIVAL)
                    .orElseGet(() -> firstPromoted == null ? byFairShare(heads) : firstPromoted);
        }

        /**
         * Each worker that a queue holds counts as one typical run. Otherwise a queue that is slightly behind would get
         * all the free workers at once.
         */
        private Job byFairShare(List<Job> heads) {
            int top = heads.stream().mapToInt(Job::priority).max().orElseThrow();
            double run = (double) (debts == null ? context.history().typicalRunTime() : debts.typicalTurn());
            Comparator<Job> leastServed = Comparator.comparingDouble(job -> {
                QueueShare queue = shareOf(job);
                return (queue.usage + queue.held * run) / queue.weight;
            });
            return heads.stream()
                    .filter(job -> job.priority() == top || hasAgedTo(job, top))
                    .min(leastServed.thenComparing(StartOrder.BY_EFFECTIVE_SUBMIT_TIME))
                    .orElseThrow();
        }

        private QueueShare shareOf(Job job) {
            return requireNonNull(shares.get(job.queue()));
        }
    }
}
