package io.muster.policies.gates;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.ResultValidator;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.status.Change;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of a job that runs as several attempts at once. The first success wins, unless the job has a
 * {@link ResultValidator}. Such a job never passes this gate, which sends its copies on instead.
 *
 * <p>The winner and the order to stop the other attempts are one change, so every leader finds the same winner. The job
 * ends once those attempts have stopped. Waiting copies are not stored, because a new leader asks the validator again.
 */
final class JobCopies implements Gate {
    private final SchedulingGates gates;
    private final SchedulingContext context;
    private final ChangeLog changes;
    private final Function<Job, @Nullable ResultValidator> validatorOf;

    /** The jobs whose validator must be asked how many copies should wait. */
    private final Set<Job> toReview = new LinkedHashSet<>();

    /** Set once a review has ended a job, so that the earlier gates hear of that at once. */
    private long dueAt = Micros.NEVER;

    JobCopies(
            SchedulingGates gates,
            SchedulingContext context,
            ChangeLog changes,
            Function<Job, @Nullable ResultValidator> validatorOf) {
        this.gates = gates;
        this.context = context;
        this.changes = changes;
        this.validatorOf = validatorOf;
    }

    @Override
    public boolean hold(Job job) {
        if (validatorOf.apply(job) == null) {
            return false;
        }
        toReview.add(job);
        return true;
    }

    @Override
    public void review(Control control) {
        dueAt = Micros.NEVER;
        while (!toReview.isEmpty()) {
            Job job = toReview.iterator().next();
            toReview.remove(job);
            ResultValidator.Verdict verdict =
                    requireNonNull(validatorOf.apply(job)).validate(job);
            if (verdict instanceof ResultValidator.Undecided undecided) {
                setWaitingCopies(job, takesMoreCopies(job) ? undecided.waitingCopies() : 0);
            } else if (job.runners().isEmpty()) {
                // The job comes from a restore, a repair or a requeue, with results that are enough.
                finish(job, decide(job));
                dueAt = context.now();
            }
        }
    }

    @Override
    public long wakeAt() {
        return toReview.isEmpty() ? dueAt : context.now();
    }

    @Override
    public void jobWithdrawn(Job job) {
        if (!toReview.isEmpty()) {
            toReview.remove(job);
        }
        if (!job.copies().isEmpty()) {
            setWaitingCopies(job, 0);
        }
    }

    /** Notes that the running job has changed, or has been taken over. Its waiting copies are made afresh. */
    void reconsider(Job job) {
        jobWithdrawn(job);
        if (job.record().winner().isEmpty()) {
            hold(job);
        }
    }

    /** Ends a waiting job that has a winner. A restore or a repair leaves one so if it ends the attempt that lost. */
    boolean endIfWon(Job job) {
        boolean hasWinner = !job.isNew() && job.record().winner().isPresent();
        if (hasWinner) {
            finish(job, decide(job));
        }
        return hasWinner;
    }

    /** Tells all the job's attempts to stop, in one change. A job that has a winner has done its work, and succeeds. */
    void cancel(Job job, Outcome outcome) {
        if (job.record().winner().isPresent()) {
            return;
        }
        jobWithdrawn(job);
        JobRecord before = job.record();
        job.runners().forEach(runner -> requireNonNull(runner.attempt()).cancel(outcome));
        if (!job.record().equals(before)) {
            changes.add(Change.JobStep.UPDATED, job);
        }
    }

    void attemptEnded(Job job, AttemptRecord ended) {
        ResultValidator.Verdict verdict = isStoppedByUser(ended) ? new ResultValidator.Undecided(0) : decide(job);
        if (!job.runners().isEmpty()) {
            changes.add(Change.JobStep.COPY_ENDED, job);
            reconsider(job);
        } else if (ended.hasReason(Outcome.Reason.CANCELLED)) {
            end(job, requireNonNull(ended.outcome()));
        } else {
            finish(job, ended.hasReason(Outcome.Reason.REQUEUED) ? verdict : orFailure(job, verdict));
        }
    }

    /** Marks the winner, if there is one by now, and tells the attempts that no longer matter to stop. */
    private ResultValidator.Verdict decide(Job job) {
        ResultValidator.Verdict verdict = verdictOn(job);
        if (verdict instanceof ResultValidator.Accept accept) {
            AttemptRecord winner = job.record().attempts().get(accept.attempt() - 1);
            if (winner.isCopy()) {
                job.replaceEnded(winner.as(new AttemptRecord.Copy(winner.copyNumber(), true, winner.replica())));
            }
            supersede(job, "attempt " + winner.number() + " gave the job's result first");
        } else if (verdict instanceof ResultValidator.Reject reject) {
            supersede(job, "the job has failed: " + reject.outcome().message());
        }
        return verdict;
    }

    private ResultValidator.Verdict verdictOn(Job job) {
        JobRecord record = job.record();
        ResultValidator validator = validatorOf.apply(job);
        Optional<AttemptRecord> winner = record.winner();
        if (winner.isEmpty() && validator != null) {
            return validator.validate(job);
        }
        return winner.or(() -> record.latestAttempts().stream()
                        .filter(attempt -> attempt.hasEnded() && attempt.hasReason(Outcome.Reason.COMPLETED))
                        .findFirst())
                .<ResultValidator.Verdict>map(attempt -> new ResultValidator.Accept(attempt.number()))
                .orElse(new ResultValidator.Undecided(0));
    }

    /** If a speculative copy and its original have both failed, the original decides whether the job runs again. */
    private ResultValidator.Verdict orFailure(Job job, ResultValidator.Verdict verdict) {
        JobRecord record = job.record();
        if (!(verdict instanceof ResultValidator.Undecided)
                || record.lastAttempt().isCopy()) {
            return verdict;
        }
        Outcome failure = requireNonNull(record.lastAttempt().outcome());
        return record.mayRunAgainAfter(failure.reason()) ? verdict : new ResultValidator.Reject(failure);
    }

    private void finish(Job job, ResultValidator.Verdict verdict) {
        if (verdict instanceof ResultValidator.Undecided) {
            changes.add(Change.JobStep.RETRYING, job);
            gates.recheck(job);
            return;
        }
        ResultValidator validator = validatorOf.apply(job);
        if (validator != null) {
            validator.decided(job, verdict);
        }
        end(
                job,
                verdict instanceof ResultValidator.Reject reject
                        ? reject.outcome()
                        : requireNonNull(job.record().winner().orElseThrow().outcome()));
    }

    private void end(Job job, Outcome outcome) {
        long lastEnd = job.record().latestAttempts().stream()
                .mapToLong(AttemptRecord::endedAt)
                .max()
                .orElse(context.now());
        gates.withdraw(job);
        job.end(outcome, lastEnd);
        gates.jobEnded(job);
    }

    private static void supersede(Job job, String why) {
        Outcome outcome = new Outcome(Outcome.Reason.SUPERSEDED, why, null, null);
        for (Job runner : job.runners()) {
            if (!requireNonNull(runner.attempt()).record().hasReason(Outcome.Reason.SUPERSEDED)) {
                requireNonNull(runner.attempt()).cancel(outcome);
            }
        }
    }

    private void setWaitingCopies(Job job, int wanted) {
        List<Job> waiting =
                job.copies().stream().filter(copy -> copy.attempt() == null).toList();
        for (Job surplus : waiting.subList(Math.min(wanted, waiting.size()), waiting.size())) {
            gates.withdraw(surplus);
            job.removeCopy(surplus);
        }
        for (int count = waiting.size(); count < Math.min(wanted, job.record().roomForCopies()); count++) {
            gates.requeue(job.addCopy());
        }
    }

    private boolean takesMoreCopies(Job job) {
        UnfinishedArray array = gates.arrays().of(job);
        boolean isHeld = job.spec().hold() || (array != null && array.job.spec().hold());
        return !isHeld && job.record().runningAttempts().stream().noneMatch(JobCopies::isStoppedByUser);
    }

    private static boolean isStoppedByUser(AttemptRecord attempt) {
        return attempt.hasReason(Outcome.Reason.CANCELLED) || attempt.hasReason(Outcome.Reason.REQUEUED);
    }
}
