package io.muster.policies.model;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.Replication;
import io.muster.policies.facts.AgentContact;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Replica;
import io.muster.policies.facts.Routing;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.facts.WorkerRecord;
import java.util.ArrayList;
import java.util.List;

/** Builds the record of an attempt that starts now. */
final class NewAttempt {
    private NewAttempt() {}

    static AttemptRecord of(Job job, List<Worker> workers, long now) {
        List<TaskPlacement> placements = new ArrayList<>(workers.size());
        for (Worker worker : workers) {
            placements.add(new TaskPlacement(
                    worker.id(), contactOf(worker).address(), worker.record().pricePerHour(), Micros.NEVER));
        }
        WorkerRecord first = workers.get(0).record();
        List<AttemptRecord> earlier = job.record().attempts();
        Routing routing = job.routing();
        AttemptRecord started = new AttemptRecord(
                earlier.size() + 1,
                first.pool(),
                placements,
                contactOf(workers.get(0)).freePort(),
                now,
                Micros.NEVER,
                null,
                routing == null ? null : routing.reason(),
                job.kind().shape(),
                job.heldResources());
        if (!job.isCopy()) {
            return started;
        }
        int number = (int) earlier.stream().filter(AttemptRecord::isCopy).count() + 1;
        Replica replica = Replication.isAskedBy(job.spec()) ? Replica.on(requireNonNull(first.machine())) : null;
        return started.as(new AttemptRecord.Copy(number, false, replica));
    }

    private static AgentContact contactOf(Worker worker) {
        return requireNonNull(worker.record().contact());
    }
}
