package io.muster.slurm.job;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.Micros;
import io.muster.api.job.AttemptView;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobView;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * The times of one run of a job, in whole seconds as Slurm keeps them, so that the elapsed time is the end less the
 * start. A time that is not known is null.
 *
 * @param submit as on Slurm, a requeue makes this later
 * @param eligible from when nothing but the lack of workers kept the run from starting
 * @param forecast when the service expects a waiting run to start
 */
public record RunTimes(
        Instant submit,
        @Nullable Instant eligible,
        @Nullable Instant start,
        @Nullable Instant end,
        @Nullable Instant forecast,
        @Nullable Duration limit,
        Instant now) {
    static RunTimes of(SlurmJob job, Instant now) {
        JobView view = job.view();
        AttemptView attempt = job.attempt();
        Instant submit = submitOf(job);
        return new RunTimes(
                submit.truncatedTo(ChronoUnit.SECONDS),
                whole(eligibleOf(job, submit)),
                attempt == null ? null : whole(attempt.startedAt()),
                whole(attempt == null ? endOfUnstarted(job) : attempt.endedAt()),
                whole(view.expectedStartAt()),
                view.spec().timeLimit(),
                now.truncatedTo(ChronoUnit.SECONDS));
    }

    /** It is never negative, although the caller's clock may be behind the service's. */
    public long elapsed() {
        return start == null
                ? 0
                : Math.max(
                        0, Duration.between(start, requireNonNullElse(end, now)).toSeconds());
    }

    /** The seconds for which the run has waited since this time. */
    public long waitedSince(Instant time) {
        return Math.max(
                0,
                Duration.between(time, start == null ? requireNonNullElse(end, now) : start)
                        .toSeconds());
    }

    /** As on Slurm, a job that ended before it started has its end for a start. */
    public @Nullable Instant expectedStart() {
        if (start != null || end != null) {
            return start == null ? end : start;
        }
        return forecast == null && eligible != null && eligible.isAfter(now) ? eligible : forecast;
    }

    /** The end, or when the time limit will be reached. */
    public @Nullable Instant expectedEnd() {
        Instant from = expectedStart();
        return end != null || from == null || limit == null ? end : from.plus(limit);
    }

    /** Leaves out what lies outside a period. */
    public RunTimes within(Instant from, Instant to) {
        if (start == null) {
            return this;
        }
        return new RunTimes(
                submit,
                eligible,
                start.isBefore(from) ? from : start,
                end == null || end.isAfter(to) ? to : end,
                forecast,
                limit,
                now);
    }

    private static Instant submitOf(SlurmJob job) {
        if (job.run() == 0) {
            return requireNonNullElse(job.array(), job.view()).submittedAt();
        }
        AttemptView before = job.view().decisiveAttempts().get(job.run() - 1);
        AttemptView attempt = job.attempt();
        return job.view().changes().stream()
                .filter(change -> change.action() == JobAction.RETRY)
                .map(JobChange::at)
                .filter(at -> attempt == null || !at.isAfter(attempt.startedAt()))
                .reduce(requireNonNullElse(before.endedAt(), before.startedAt()), RunTimes::later);
    }

    private static @Nullable Instant eligibleOf(SlurmJob job, Instant submit) {
        JobView whole = requireNonNullElse(job.array(), job.view());
        if (job.attempt() == null && WaitReasons.keepsFromQueue(job)) {
            return null;
        }
        Instant eligible = later(submit, requireNonNullElse(job.view().waitingFrom(), submit));
        Deadline begin = whole.spec().startAfter();
        if (begin != null) {
            eligible = later(eligible, Micros.toInstant(begin.dueAt(Micros.of(whole.submittedAt()))));
        }
        AttemptView attempt = job.attempt();
        Instant left = attempt == null ? job.view().endedAt() : attempt.startedAt();
        return left != null && eligible.isAfter(left) ? submit : eligible;
    }

    /** An element that was cancelled before the service created it has no time of its own. */
    private static @Nullable Instant endOfUnstarted(SlurmJob job) {
        JobView array = job.array();
        return job.view().endedAt() == null && array != null && job.state() == SlurmState.CANCELLED
                ? array.endedAt()
                : job.view().endedAt();
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }

    private static @Nullable Instant whole(@Nullable Instant time) {
        return time == null ? null : time.truncatedTo(ChronoUnit.SECONDS);
    }
}
