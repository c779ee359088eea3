package io.muster.policies.gates;

import io.muster.api.feature.FeatureLevel;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.pool.JobTarget;
import io.muster.policies.status.PoolStatus;
import io.muster.policies.workers.JoinedMachines;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Holds a job that cannot run until agents are upgraded, or larger or different machines join. The job then takes neither a turn nor
 * quota from the jobs that the present workers can run. A job of the first feature level suits every worker.
 */
final class SuitableWorkersGate implements Gate {
    private final ChangeLog changes;
    private final Function<Job, JobTarget> targetOf;

    /** The waiting jobs that need more than the first level and have reached this gate, whether or not they passed it. */
    private final Set<Job> watched = new LinkedHashSet<>();

    private final Map<Job, PoolStatus.Wait> held = new HashMap<>();
    private boolean workersChanged;

    SuitableWorkersGate(ChangeLog changes, Function<Job, JobTarget> targetOf) {
        this.changes = changes;
        this.targetOf = targetOf;
    }

    @Override
    public boolean hold(Job job) {
        if (job.request().agentLevel() == FeatureLevel.FIRST) {
            return false;
        }
        watched.add(job);
        Optional<PoolStatus.Wait> shortage = shortageFor(job);
        shortage.ifPresent(wait -> {
            held.put(job, wait);
            changes.addHold(job, wait.reason(), wait.message());
        });
        return shortage.isPresent();
    }

    @Override
    public void review(Control control) {
        if (workersChanged) {
            workersChanged = false;
            // Jobs with the same request, target and used machines get the same answer.
            Map<List<Object>, Optional<PoolStatus.Wait>> answers = new HashMap<>();
            List<Job> affected = watched.stream()
                    .filter(job -> !answers.computeIfAbsent(
                                    List.of(job.request(), job.submission().pool(), JoinedMachines.usedBy(job)),
                                    same -> shortageFor(job))
                            .equals(Optional.ofNullable(held.get(job))))
                    .toList();
            affected.forEach(control::recheck);
        }
    }

    @Override
    public void jobWithdrawn(Job job) {
        watched.remove(job);
        held.remove(job);
    }

    @Override
    public void attemptStarted(Job job) {
        watched.remove(job);
    }

    void workersChanged() {
        workersChanged = true;
    }

    private Optional<PoolStatus.Wait> shortageFor(Job job) {
        return targetOf.apply(job).shortageFor(job);
    }
}
