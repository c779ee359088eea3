package io.muster.policies.gates;

import static io.muster.policies.facts.Tally.answerOf;
import static io.muster.policies.facts.Tally.hasSucceeded;
import static io.muster.policies.facts.Tally.outcomeOf;
import static io.muster.policies.facts.Tally.replicaOf;
import static java.util.stream.Collectors.joining;

import io.muster.api.Text;
import io.muster.api.files.Digests;
import io.muster.api.job.Replication;
import io.muster.api.report.TuneResult.Verdict;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Replica;
import io.muster.policies.facts.Reputation;
import io.muster.policies.facts.Tally;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.ResultValidator;
import io.muster.policies.model.SchedulingContext;
import io.muster.protocol.TaskResult;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides a replicated job by the answers of its replicas, as BOINC's validator does.
 *
 * <p>A failure is an answer too, but it may show only that a machine lacks something. Such machines are also the first to
 * be free. So a quorum of failures counts only once no quorum can succeed, and changes no reputation.
 */
final class QuorumValidator implements ResultValidator {
    private final SchedulingContext context;
    private final ChangeLog changes;
    private final Predicate<Job> hasUnusedMachine;

    /** {@code hasUnusedMachine} says whether the job's pool has a machine for a further replica, idle or not. */
    QuorumValidator(SchedulingContext context, ChangeLog changes, Predicate<Job> hasUnusedMachine) {
        this.hasUnusedMachine = hasUnusedMachine;
        this.context = context;
        this.changes = changes;
    }

    @Override
    public Verdict validate(Job job) {
        Replication asked = Replication.of(job.spec());
        JobRecord record = job.record();
        Tally tally = Tally.of(record);
        List<AttemptRecord> successes = tally.leadingSuccesses(asked.quorum());
        if (successes.size() >= asked.quorum() || standsAlone(tally)) {
            return new Accept(successes.get(0).number());
        }
        List<AttemptRecord> failures = tally.leadingFailures();
        boolean hasFailedAlike = failures.size() >= asked.quorum();
        int answers = tally.answered().size();
        int lacking = asked.quorum() - Math.max(successes.size(), hasFailedAlike ? 0 : failures.size());
        Outcome limit = limitReached(record, tally, asked, lacking);
        if (hasFailedAlike && (limit != null || (tally.running().isEmpty() && !hasUnusedMachine.test(job)))) {
            return new Reject(failedAlike(failures, tally));
        }
        if (limit != null) {
            return new Reject(limit);
        }
        if (hasLostTooMany(tally, record, asked)) {
            return new Undecided(0);
        }
        int wanted = asked.adaptive() && answers == 0 ? 1 : Math.max(lacking, asked.replicas() - answers);
        return new Undecided(Math.max(0, wanted - tally.running().size()));
    }

    @Override
    public void decided(Job job, Verdict verdict) {
        Tally tally = Tally.of(job.record());
        int quorum = Replication.of(job.spec()).quorum();
        if (verdict instanceof Accept accept) {
            boolean wasChecked = tally.leadingSuccesses(quorum).size() >= quorum;
            accept(job, tally, job.record().attempts().get(accept.attempt() - 1), wasChecked);
            return;
        }
        List<AttemptRecord> leading = tally.leadingFailures();
        for (AttemptRecord replica : tally.answered()) {
            boolean agrees = leading.size() >= quorum && answerOf(replica).equals(answerOf(leading.get(0)));
            mark(job, replica, agrees ? Replica.Verdict.AGREED : Replica.Verdict.DIFFERED);
        }
    }

    /** Says why the job cannot get the {@code lacking} answers, or returns null if it can. */
    private static @Nullable Outcome limitReached(JobRecord job, Tally tally, Replication asked, int lacking) {
        if (tally.answered().size() + lacking > asked.maxReplicas()) {
            return noQuorum(tally, "no " + asked.quorum() + " of its " + asked.maxReplicas() + " replicas can agree");
        }
        if (tally.running().size() < lacking && hasLostTooMany(tally, job, asked)) {
            String message = "it lost " + Text.count(tally.lost().size(), "replica") + " with their machines";
            return new Outcome(Outcome.Reason.WORKER_LOST, message, null, null);
        }
        return job.roomForCopies() <= 0 && tally.running().isEmpty()
                ? noQuorum(tally, "it has reached the limit of attempts without a quorum")
                : null;
    }

    private void accept(Job job, Tally tally, AttemptRecord winner, boolean wasChecked) {
        int agreeing = 0;
        for (AttemptRecord replica : tally.answered()) {
            Replica.Verdict verdict = wasChecked ? verdictOn(replica, winner) : Replica.Verdict.UNCHECKED;
            mark(job, replica, verdict);
            updateReputation(replica, verdict);
            agreeing += verdict == Replica.Verdict.AGREED ? 1 : 0;
        }
        String message = wasChecked
                ? agreeing + " of " + tally.answered().size() + " replicas agreed on its outputs"
                : "it ran only on the proven machine " + replicaOf(winner).machine() + ", and was not checked";
        Outcome outcome = new Outcome(Outcome.Reason.COMPLETED, message, 0, null);
        AttemptRecord marked = job.record().attempts().get(winner.number() - 1);
        job.replaceEnded(
                marked.withOutcome(outcome.withWarnings(outcomeOf(winner).warnings())));
    }

    /** A machine that ran out of time is slow, and not wrong. A failed transfer may be the service's fault. */
    private static Replica.Verdict verdictOn(AttemptRecord replica, AttemptRecord winner) {
        if (answerOf(replica).equals(answerOf(winner))) {
            return Replica.Verdict.AGREED;
        }
        boolean wasSlow =
                replica.hasReason(Outcome.Reason.TIME_LIMIT) || replica.hasReason(Outcome.Reason.SILENCE_LIMIT);
        Integer code = outcomeOf(replica).exitCode();
        boolean mayLackFiles = code != null && TaskResult.mayMeanFailedTransfer(code);
        return wasSlow || mayLackFiles ? Replica.Verdict.DIFFERED : Replica.Verdict.OUTVOTED;
    }

    private void updateReputation(AttemptRecord replica, Replica.Verdict verdict) {
        if (verdict == Replica.Verdict.AGREED || verdict == Replica.Verdict.OUTVOTED) {
            long now = context.now();
            Reputation before = context.history()
                    .reputation(replica.pool(), replicaOf(replica).machine(), now);
            Reputation after =
                    verdict == Replica.Verdict.AGREED ? before.afterAgreeing(now) : before.afterOutvoted(now);
            context.history().setReputation(after);
            changes.add(after);
        }
    }

    private static void mark(Job job, AttemptRecord replica, Replica.Verdict verdict) {
        job.replaceEnded(replica.with(replicaOf(replica).with(verdict)));
    }

    private static boolean standsAlone(Tally tally) {
        return tally.answered().size() == 1
                && tally.running().isEmpty()
                && hasSucceeded(tally.answered().get(0))
                && replicaOf(tally.answered().get(0)).isExempt();
    }

    /** Losses on fewer machines than a quorum may be those machines' doing. */
    private static boolean hasLostTooMany(Tally tally, JobRecord job, Replication asked) {
        return tally.lost().size() >= job.spec().maxAttempts()
                && tally.lost().stream()
                                .map(lost -> replicaOf(lost).machine())
                                .distinct()
                                .count()
                        >= asked.quorum();
    }

    private static Outcome failedAlike(List<AttemptRecord> quorum, Tally tally) {
        Outcome first = outcomeOf(quorum.get(0));
        String count = quorum.size() + " of " + tally.answered().size() + " replicas failed alike: ";
        return first.reason() == Outcome.Reason.COMPLETED
                ? new Outcome(Outcome.Reason.TASK_FAILED, count + "they saved no outputs", null, null)
                : new Outcome(first.reason(), count + first.message(), first.exitCode(), first.failedRank());
    }

    private static Outcome noQuorum(Tally tally, String why) {
        String answers = tally.answered().stream()
                .map(replica -> replicaOf(replica).machine() + " gave "
                        + (hasSucceeded(replica) ? Digests.abbreviate(answerOf(replica)) : answerOf(replica)))
                .collect(joining(", "));
        return new Outcome(Outcome.Reason.NO_QUORUM, answers.isEmpty() ? why : why + ": " + answers, null, null);
    }
}
