package io.muster.dispatcher.files;

import io.muster.api.Micros;
import io.muster.api.job.JobState;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import java.util.OptionalLong;

/**
 * Chooses the attempts whose saved folders count: those that started in [from, to). A retry runs a job again under the
 * same id, and one run's files must not pass for another's.
 */
record AttemptStartRange(long from, long to) {
    static final AttemptStartRange ALL = new AttemptStartRange(0, Micros.NEVER);

    /** The attempts since the latest retry. Until one has started, the earlier ones still count. */
    static AttemptStartRange ofLatestRun(JobRecord job) {
        return job.isNew() ? ALL : new AttemptStartRange(startOfRun(job), Micros.NEVER);
    }

    /**
     * The attempts that a dependant may take its inputs from. A dependant that has started does not wait for a retry, so
     * its later attempts and elements must get neither half of that retry's outputs nor, in {@code after}, a failure's.
     */
    static AttemptStartRange ofInputs(JobRecord job, boolean needsSuccess) {
        OptionalLong success = needsSuccess ? startOfLatestSuccess(job) : OptionalLong.empty();
        if (success.isPresent()) {
            return new AttemptStartRange(success.getAsLong(), success.getAsLong() + 1);
        }
        boolean isUsable = job.state().isFinal() && !needsSuccess;
        return isUsable || job.isNew() ? ofLatestRun(job) : new AttemptStartRange(0, startOfRun(job));
    }

    /** The attempts whose checkpoints can be resumed. A success has finished the work, so a retry begins it afresh. */
    static AttemptStartRange ofCheckpoints(JobRecord job) {
        // A forgotten element has its state, but no attempts.
        return job.state() == JobState.SUCCEEDED
                ? new AttemptStartRange(Micros.NEVER, Micros.NEVER)
                : new AttemptStartRange(startOfLatestSuccess(job).orElse(-1) + 1, Micros.NEVER);
    }

    boolean contains(long start) {
        return start >= from && start < to;
    }

    private static long startOfRun(JobRecord job) {
        return job.attemptsOfRun().get(0).startedAt();
    }

    private static OptionalLong startOfLatestSuccess(JobRecord job) {
        return job.attempts().stream()
                .filter(AttemptRecord::hasWon)
                // The outputs of a copy become the job's only when its run ends.
                .filter(winner -> !winner.isCopy()
                        || job.state().isFinal()
                        || winner.number() <= job.submission().earlierAttempts())
                .mapToLong(AttemptRecord::startedAt)
                .max();
    }
}
