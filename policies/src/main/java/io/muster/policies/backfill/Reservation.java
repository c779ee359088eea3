package io.muster.policies.backfill;

import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.Lists;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.workers.WorkerLimit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The reservation of the first job that does not fit, which is called the holder. A later job may be backfilled if it
 * is expected to end before the holder's reserved start, or if it fits beside the holder.
 *
 * <p>Estimates can be wrong by any amount, so two further rules rely only on worker counts, within each limit that binds the holder. After a {@linkplain BackfillLimits#grace grace period}, a job
 * is backfilled for being short only while the holder would be blocked even without all such jobs. And the jobs that
 * fit beside the holder never take more of the pool than the holder leaves. So the holder waits for the grace period or
 * for the jobs that already ran, and then for at most one more round of jobs.
 *
 * <p>The grace period is measured in typical run times, which are estimates too: they ignore failed jobs, and may come
 * from jobs long past. The typical run time is therefore capped at the longest attempt that has ended since the
 * reservation was made.
 */
final class Reservation {
    private final Job holder;
    private final SchedulingContext context;
    private final long createdAt;

    /** The running jobs that were backfilled around this reservation, and why each was allowed. */
    private final Map<Job, BackfillReason> backfilled = new HashMap<>();

    private boolean firm;
    private long longestRunTime;

    /** The reservation of the next blocked job. Its grace period already runs while this holder waits for a lease. */
    private @Nullable Reservation next;

    /** Why a job may be backfilled. */
    enum BackfillReason {
        ENDS_IN_TIME,
        FITS_BESIDE
    }

    Reservation(Job holder, SchedulingContext context) {
        this.holder = holder;
        this.context = context;
        this.createdAt = context.now();
    }

    Job holder() {
        return holder;
    }

    /**
     * A reservation becomes firm once other jobs have overtaken its holder. A change in fair share then no longer takes
     * it away.
     */
    boolean isFirm() {
        return firm;
    }

    /** Whether the job began to wait after this reservation was made. */
    boolean isOlderThan(Job job) {
        return createdAt < job.waitingSince();
    }

    /** Returns the reservation for the job that is now the first to be blocked, which may be this one. */
    Reservation forBlockedJob(Job blocked) {
        if (blocked.equals(holder)) {
            next = null;
            return this;
        }
        if (next == null || !next.holder.equals(blocked)) {
            next = new Reservation(blocked, context);
        }
        return next;
    }

    void makeFirm() {
        firm = true;
    }

    /**
     * Makes the reservation firm if an older job joins the queue ahead of the holder. Retries and jobs that a gate has
     * released do that, and a series of them could make the holder wait for ever. A firm reservation is served first,
     * so it stays soft while jobs ahead of the holder wait for the workers that were leased for them.
     */
    void jobJoinedQueue(Job joining, List<Job> awaitingAhead) {
        firm |= joining.submittedAt() < context.now()
                && joining.effectiveSubmitTime() < holder.effectiveSubmitTime()
                && awaitingAhead.stream().allMatch(holder::equals);
        if (next != null) {
            next.jobJoinedQueue(
                    joining,
                    awaitingAhead.stream().filter(job -> !job.equals(holder)).toList());
        }
    }

    void attemptEnded(long runTime) {
        longestRunTime = Math.max(longestRunTime, runTime);
    }

    /** Notes a backfilled job. The reservation becomes firm only if no job waits for workers ahead of the holder. */
    void recordBackfill(Job job, BackfillReason reason, boolean holderIsFirst) {
        backfilled.put(job, reason);
        firm |= holderIsFirst;
    }

    /**
     * Works out what may be backfilled in this pass, given what the holder needs and what is left of its limits.
     * {@code allowedStart} puts the holder off for as long as advance reservations are in its way.
     */
    Window openWindow(
            Allocation reserved,
            List<FreeCapacity.Room> rooms,
            Function<FreeCapacity.Room, AvailabilityProfile> profileOf,
            Predicate<Job> isRunning,
            BackfillLimits backfillLimits,
            LongUnaryOperator allowedStart) {
        backfilled.keySet().removeIf(isRunning.negate());
        List<AvailabilityProfile> profiles = Lists.map(rooms, profileOf);
        long reservedStart = 0;
        boolean takesShortJobs = context.now() - createdAt
                < backfillLimits.grace() * Math.min(context.history().typicalRunTime(), longestRunTime);
        for (int i = 0; i < rooms.size(); i++) {
            WorkerLimit limit = rooms.get(i).limit;
            reservedStart = Math.max(reservedStart, profiles.get(i).earliestStart(reserved.partOf(limit)));
            takesShortJobs |= rooms.get(i).free + heldFor(BackfillReason.ENDS_IN_TIME, limit) < reserved.partOf(limit);
        }
        long allowed = allowedStart.applyAsLong(reservedStart);
        // Emptying the pool for a holder that must wait for a window anyway would gain nothing.
        takesShortJobs |= allowed != reservedStart;
        reservedStart = allowed;
        long endBy = backfillLimits.endBy(reservedStart);
        Map<WorkerLimit, Long> spare = new HashMap<>();
        for (int i = 0; i < rooms.size(); i++) {
            WorkerLimit limit = rooms.get(i).limit;
            long notBeside = limit.amount() - heldFor(BackfillReason.FITS_BESIDE, limit);
            spare.put(limit, Math.min(profiles.get(i).freeBy(endBy), notBeside) - reserved.partOf(limit));
        }
        return new Window(reservedStart, endBy, takesShortJobs, spare);
    }

    private long heldFor(BackfillReason reason, WorkerLimit limit) {
        long part = 0;
        for (Map.Entry<Job, BackfillReason> entry : backfilled.entrySet()) {
            part += entry.getValue() == reason ? limit.heldBy(entry.getKey()) : 0;
        }
        return part;
    }

    /** The time and the room that the holder leaves to other jobs in one pass. */
    static final class Window {
        private final long reservedStart;
        private final long endBy;
        private final boolean takesShortJobs;
        private final Map<WorkerLimit, Long> spare;

        private Window(long reservedStart, long endBy, boolean takesShortJobs, Map<WorkerLimit, Long> spare) {
            this.reservedStart = reservedStart;
            this.endBy = endBy;
            this.takesShortJobs = takesShortJobs;
            this.spare = spare;
        }

        long reservedStart() {
            return reservedStart;
        }

        boolean couldAdmit(WorkerKind kind, int width) {
            return takesShortJobs || width <= widthBeside(kind);
        }

        boolean endsInTime(long expectedEnd) {
            return takesShortJobs && expectedEnd <= endBy;
        }

        /** How many workers of this kind fit beside the holder. */
        int widthBeside(WorkerKind kind) {
            int width = Integer.MAX_VALUE;
            for (Map.Entry<WorkerLimit, Long> part : spare.entrySet()) {
                if (part.getKey().sizeOf(kind) > 0) {
                    width = Math.min(width, part.getKey().workersIn(part.getValue(), kind));
                }
            }
            return width;
        }

        /** Returns why the job may be backfilled and counts its workers, or returns null if it may not be. */
        @Nullable
        BackfillReason admit(Allocation allocation, long expectedEnd) {
            if (endsInTime(expectedEnd)) {
                return BackfillReason.ENDS_IN_TIME;
            }
            if (allocation.width() > widthBeside(allocation.kind())) {
                return null;
            }
            spare.replaceAll((limit, part) -> part - allocation.partOf(limit));
            return BackfillReason.FITS_BESIDE;
        }
    }
}
