package io.muster.policies.backfill;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Turns;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.queue.DeadlinePromotions;

/** Says how long a gang's time slice is, and whether the gang may be stopped at its end. */
record SliceRules(long slice, SchedulingContext context) {
    /** This keeps the longest slice from overflowing. */
    private static final int MAX_DOUBLINGS = 16;

    /**
     * The time after which the running or next attempt has had its slice.
     *
     * <p>A job without a checkpoint may begin afresh each time, so its slice doubles with each turn until it is long
     * enough. Agents do not say when a fetch has ended, so a job with files gets as long for that as it needs to save.
     */
    long lengthFor(Job job) {
        JobSpec spec = job.spec();
        JobRecord record = job.record();
        boolean resumes = spec.checkpoint() && record.attempts().size() > (job.attempt() == null ? 0 : 1);
        boolean fetches = resumes || spec.upload() != null || !spec.inputs().isEmpty();
        long useful = spec.checkpoint() ? slice : slice << Math.min(MAX_DOUBLINGS, Turns.count(record));
        return useful
                + (fetches ? Math.max(job.turns().lastSaveTime(), Math.min(slice, Micros.of(spec.gracePeriod()))) : 0);
    }

    /** When the gang may be stopped, which is now at the earliest, or {@link Micros#NEVER}. A waiting job starts now. */
    long stoppableAt(Job job) {
        if (!job.spec().preemptible()
                || job.isStopping()
                || !job.original().copies().isEmpty()
                || job.spec().hold()
                || DeadlinePromotions.isEligible(job, context)) {
            return Micros.NEVER;
        }
        long elapsed = job.elapsed(context.now());
        long length = Math.max(elapsed, lengthFor(job));
        return length < Turns.allowedFor(job.record()) ? context.now() - elapsed + length : Micros.NEVER;
    }

    Outcome endOfSlice(Job gang, Job next) {
        return Outcome.timeSliceEnded("job " + next.id() + " of queue " + next.queue() + " has its turn"
                + (gang.spec().checkpoint()
                        ? ""
                        : "; without a checkpoint it may have to begin again, so its next slice is "
                                + Durations.format(Micros.toDuration(
                                        slice << Math.min(MAX_DOUBLINGS, Turns.count(gang.record()) + 1)))));
    }
}
