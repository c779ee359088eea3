package io.muster.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.JobState;
import io.muster.api.job.Replication;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Replica;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.status.Change;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The promises of replication, checked after each change. */
final class ReplicaInvariants {
    private final Map<List<String>, Long> restsUntil = new HashMap<>();

    void follow(Change change, Map<String, WorkerRecord> workers) {
        if (change instanceof Change.OfMachine ofMachine) {
            restsUntil.put(
                    List.of(
                            ofMachine.reputation().pool(),
                            ofMachine.reputation().machine()),
                    ofMachine.reputation().restsUntil());
        } else if (change instanceof Change.OfJob ofJob && !ofJob.job().isNew()) {
            if (ofJob.step() == Change.JobStep.STARTED || ofJob.step() == Change.JobStep.COPY_STARTED) {
                noRestingMachineRuns(ofJob.job().newestAttempt(), workers);
            }
            if (Replication.isAskedBy(ofJob.job().spec())) {
                check(ofJob.job(), Replication.of(ofJob.job().spec()));
            }
        }
    }

    private void noRestingMachineRuns(AttemptRecord started, Map<String, WorkerRecord> workers) {
        started.placements().stream()
                .map(task -> workers.get(task.worker()))
                .filter(worker -> worker.machine() != null)
                .forEach(worker -> assertThat(restsUntil.getOrDefault(List.of(worker.pool(), worker.machine()), 0L))
                        .as("the rest of a machine that gets a task")
                        .isLessThanOrEqualTo(started.startedAt()));
    }

    private static void check(JobRecord job, Replication asked) {
        List<Replica> counted = job.copiesOfRun().stream()
                .filter(attempt -> !attempt.hasEnded()
                        || attempt.hasReason(Outcome.Reason.COMPLETED)
                        || attempt.outcome().reason().usesRetry())
                .map(AttemptRecord::replica)
                .toList();
        assertThat(counted).map(Replica::machine).doesNotHaveDuplicates().hasSizeLessThanOrEqualTo(asked.maxReplicas());
        if (job.state() == JobState.SUCCEEDED) {
            Replica winner = job.winner().orElseThrow().replica();
            boolean ranAlone = asked.adaptive() && winner.verdict() == Replica.Verdict.UNCHECKED;
            assertThat(counted)
                    .as("the quorum of %s", job.id())
                    .filteredOn(replica -> winner.digest().equals(replica.digest()))
                    .hasSizeGreaterThanOrEqualTo(ranAlone ? 1 : asked.quorum());
        }
    }
}
