package io.muster.cli.jobs;

import io.muster.api.files.Digests;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobView;
import io.muster.api.job.ReplicaView;
import io.muster.api.job.Replication;
import io.muster.cli.console.Table;
import io.muster.client.Console;

/** Renders a job's replicas as text. */
final class ReplicaText {
    private ReplicaText() {}

    static void addRows(JobView job, Table details) {
        if (Replication.isAskedBy(job.spec())) {
            details.add("Replicas", Replication.of(job.spec()).describe());
        }
    }

    static void printAnswers(JobView job) {
        if (job.attempts().stream().allMatch(attempt -> attempt.replica() == null)) {
            return;
        }
        Table answers = new Table("ATTEMPT", "MACHINE", "DIGEST", "VERDICT");
        for (AttemptView attempt : job.attempts()) {
            ReplicaView replica = attempt.replica();
            if (replica != null) {
                answers.add(
                        attempt.number(),
                        replica.machine(),
                        replica.digest() == null ? null : Digests.abbreviate(replica.digest()),
                        replica.verdict());
            }
        }
        Console.print("");
        answers.print();
    }
}
