package io.muster.dispatcher.simulation;

import static io.muster.dispatcher.simulation.InvariantChecker.check;

import io.muster.api.job.JobState;
import io.muster.dispatcher.journal.Journal;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.FileRecord;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Replica;
import io.muster.policies.facts.Reputation;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.history.MachineHistory;
import java.util.List;
import java.util.Set;

/** Checks each commit against the promises of replication. */
final class ReplicaChecker {
    private ReplicaChecker() {}

    static void checkCommit(Journal.Commit commit, State before, State after, Set<String> reached) {
        long judged = 0;
        for (Entry entry : commit.entries()) {
            if (entry instanceof Entry.Attempt stored && stored.attempt().replica() != null) {
                checkMachine(stored, before, after);
            } else if (entry instanceof Entry.JobEnd end) {
                JobRecord job = after.jobs()
                        .withArrival(end.arrival())
                        .map(CommittedJob::record)
                        .orElseThrow();
                if (job.state() == JobState.SUCCEEDED
                        && !job.isNew()
                        && job.lastAttempt().replica() != null) {
                    judged += checkResult(job, after, reached);
                }
            }
        }
        check(
                resultsIn(after) - resultsIn(before) == judged,
                "a verdict changes a reputation once, in the commit that ends its job",
                after.progress());
    }

    private static void checkMachine(Entry.Attempt stored, State before, State after) {
        AttemptRecord attempt = stored.attempt();
        boolean hasJustStarted = !attempt.hasEnded()
                && before.jobs()
                        .withArrival(stored.arrival())
                        .filter(job -> job.record().attempts().size() >= attempt.number())
                        .isEmpty();
        if (hasJustStarted) {
            WorkerRecord worker =
                    after.workers().find(attempt.placements().get(0).worker()).orElseThrow();
            check(attempt.replica().machine().equals(worker.machine()), "a replica names its machine", worker.id());
            check(
                    after.workers()
                            .reputationOf(new MachineHistory.Key(worker.pool(), worker.machine()))
                            .filter(reputation -> reputation.isResting(attempt.startedAt()))
                            .isEmpty(),
                    "a resting machine gets no task",
                    worker.id());
        }
    }

    /** Returns how many of its replicas agreed or were outvoted. */
    private static long checkResult(JobRecord job, State state, Set<String> reached) {
        List<Replica> judged = job.copiesOfRun().stream()
                .map(AttemptRecord::replica)
                .filter(replica -> replica.verdict() != null)
                .toList();
        judged.forEach(replica -> reached.add("replica " + replica.verdict()));
        check(
                judged.stream().map(Replica::machine).distinct().count() == judged.size(),
                "a machine gives a job one answer",
                judged);
        AttemptRecord winner = job.winner().orElseThrow();
        FileRecord.Slot ofCopy = FileRecord.Slot.of(job.submission(), winner, FileRecord.Kind.OUTPUTS, 0);
        FileRecord.Saved shown = state.files()
                .saved()
                .get(new FileRecord.Slot(ofCopy.owner(), ofCopy.kind(), ofCopy.index(), ofCopy.startedAt(), 0));
        check(
                shown != null && shown.folder().digest().equals(Volunteers.RIGHT.digest()),
                "one liar never gives a job its outputs",
                job.id());
        return judged.stream()
                .filter(replica ->
                        replica.verdict() == Replica.Verdict.AGREED || replica.verdict() == Replica.Verdict.OUTVOTED)
                .count();
    }

    private static long resultsIn(State state) {
        return state.workers().reputations().stream()
                        .mapToLong(Reputation::agreed)
                        .sum()
                + state.workers().reputations().stream()
                        .mapToLong(Reputation::outvoted)
                        .sum();
    }
}
