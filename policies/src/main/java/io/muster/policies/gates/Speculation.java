package io.muster.policies.gates;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.attempts.AttemptLifecycle;
import io.muster.policies.facts.Outcome;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.pool.WorkersForCopies;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives the stragglers of arrays a second copy, and stops the copies once an array's share is used up. {@link JobCopies}
 * decides which of the two wins.
 *
 * <p>A copy never waits. It starts after the pools have decided, on workers that no job wants, so it neither passes a job
 * nor causes a lease. It only keeps idle workers from being released while an element is late. This gate holds no job,
 * and is one only to hear of attempts.
 */
public final class Speculation implements Gate {
    /** An allowance that lasts no longer than this counts as used up, which bounds the number of checks. */
    private static final long MIN_CHECK_INTERVAL = Micros.SECOND / 100;

    private final SchedulingContext context;
    private final JobArrays arrays;
    private final Function<Job, AttemptLifecycle> attemptsOf;
    private final Predicate<Job> queueAllows;
    private final Map<UnfinishedArray, SpeculatingArray> speculating = new LinkedHashMap<>();

    /** {@code queueAllows} says whether the budget and the quota have room for a copy. */
    Speculation(
            SchedulingContext context,
            JobArrays arrays,
            Function<Job, AttemptLifecycle> attemptsOf,
            Predicate<Job> queueAllows) {
        this.context = context;
        this.arrays = arrays;
        this.attemptsOf = attemptsOf;
        this.queueAllows = queueAllows;
    }

    /** Tells the pools which idle workers to keep for copies. It runs before they decide. */
    public void keepWorkers() {
        context.expectedCopies().clear();
        for (SpeculatingArray each : speculating.values()) {
            if (mayStartCopies(each)) {
                keepWorkersFor(each);
            }
        }
    }

    /** Stops and starts copies. Returns when to do so again if nothing else happens. */
    public long schedule(Function<Job, WorkersForCopies> spareFor) {
        long wakeAt = Micros.NEVER;
        for (SpeculatingArray each : speculating.values()) {
            wakeAt = Math.min(wakeAt, startCopies(each, spareFor));
            wakeAt = Math.min(wakeAt, enforceShare(each));
        }
        return wakeAt;
    }

    @Override
    public boolean hold(Job job) {
        return false;
    }

    @Override
    public void attemptStarted(Job job) {
        UnfinishedArray array = arrays.of(job);
        if (array == null || array.job.spec().speculate() == null) {
            return;
        }
        SpeculatingArray each = speculating.computeIfAbsent(array, SpeculatingArray::new);
        if (job.isCopy()) {
            array.copies.add(job);
            each.checkShareAt = context.now();
        } else if (!job.record().newestAttempt().isCopy()) {
            each.uncopied.add(job);
        }
    }

    @Override
    public void attemptEnded(Job job) {
        SpeculatingArray each = of(job);
        if (each == null) {
            return;
        }
        if (!each.array.copies.remove(job)) {
            each.uncopied.remove(job);
        }
        // An attempt can turn out to have ended earlier, which leaves less allowance.
        each.checkShareAt = context.now();
    }

    @Override
    public void jobEnded(Job job) {
        SpeculatingArray each = of(job);
        if (each != null && job.equals(each.array.job)) {
            speculating.remove(each.array);
        } else if (each != null) {
            each.runTimes.add(job.record());
        }
    }

    private @Nullable SpeculatingArray of(Job job) {
        return speculating.isEmpty() ? null : speculating.get(arrays.of(job));
    }

    private boolean mayStartCopies(SpeculatingArray each) {
        UnfinishedArray array = each.array;
        return array.isOpen && !array.hasPending() && array.admitted.isEmpty() && each.knowsRunTimes(arrays::finished);
    }

    /**
     * Keeps workers for the elements that have run for the median time, as far as the share covers their copies. An element
     * that gets no copy when it becomes a straggler keeps them no longer.
     */
    private void keepWorkersFor(SpeculatingArray each) {
        long now = context.now();
        long left = Long.MIN_VALUE;
        long room = each.array.room();
        for (Job element : each.uncopied) {
            if (room <= 0 || element.elapsed(now) < each.runTimes.median()) {
                return;
            }
            long until = each.stragglesFrom(element) + retryInterval(each);
            if (until > now && mayHaveCopy(element) && queueAllowsCopyOf(element)) {
                left = (left == Long.MIN_VALUE ? each.uncommitted(now) : left) - expectedCost(element, each);
                if (left < 0) {
                    return;
                }
                context.expectedCopies().add(element, until);
                room--;
            }
        }
    }

    private static long expectedCost(Job element, SpeculatingArray each) {
        return element.width() * Math.max(MIN_CHECK_INTERVAL, each.runTimes.median());
    }

    private static long retryInterval(SpeculatingArray each) {
        return Math.max(Micros.SECOND, each.runTimes.median() / 10);
    }

    private long startCopies(SpeculatingArray each, Function<Job, WorkersForCopies> spareFor) {
        UnfinishedArray array = each.array;
        if (!mayStartCopies(each)) {
            return Micros.NEVER;
        }
        long now = context.now();
        long left = Long.MIN_VALUE;
        for (Iterator<Job> oldestFirst = each.uncopied.iterator(); oldestFirst.hasNext() && array.room() > 0; ) {
            Job element = oldestFirst.next();
            if (each.stragglesFrom(element) > now) {
                return each.stragglesFrom(element);
            }
            WorkersForCopies spare = spareFor.apply(element);
            if (!mayHaveCopy(element) || !spare.areEnoughFor(element)) {
                continue;
            }
            left = left == Long.MIN_VALUE ? each.uncommitted(now) : left;
            long expected = expectedCost(element, each);
            if (left < expected) {
                // The allowance grows while the elements run.
                return now + retryInterval(each);
            }
            if (queueAllowsCopyOf(element)) {
                spare.start(
                        element.addCopy(),
                        each.runTimes.bestFirstFor(
                                requireNonNull(element.attempt()).record()));
                oldestFirst.remove();
                left -= expected;
            }
        }
        return Micros.NEVER;
    }

    private static boolean mayHaveCopy(Job element) {
        return !element.isStopping()
                && !element.spec().hold()
                && element.record().roomForCopies() > 1;
    }

    private boolean queueAllowsCopyOf(Job element) {
        Job copy = element.addCopy();
        boolean isAllowed = queueAllows.test(copy);
        element.removeCopy(copy);
        return isAllowed;
    }

    private long enforceShare(SpeculatingArray each) {
        List<Job> duplicates = each.duplicates();
        if (duplicates.isEmpty()) {
            return Micros.NEVER;
        }
        if (each.checkShareAt > context.now()) {
            return each.checkShareAt;
        }
        // Copies that are stopping cost as much as the others, until they have ended.
        long lasts = each.allowance(context.now())
                / each.array.copies.stream().mapToLong(Job::width).sum();
        if (lasts >= MIN_CHECK_INTERVAL) {
            each.checkShareAt = context.now() + lasts;
            return each.checkShareAt;
        }
        Outcome stop = new Outcome(
                Outcome.Reason.SUPERSEDED,
                "the copies of array " + each.array.job.id() + " have used up its share of "
                        + each.array.job.spec().speculate(),
                null,
                null);
        // A copy whose original is failing is about to be the element's only attempt.
        duplicates.stream()
                .filter(copy -> !copy.original().isStopping())
                .forEach(copy -> attemptsOf.apply(copy).update(copy, attempt -> attempt.cancel(stop)));
        return Micros.NEVER;
    }
}
