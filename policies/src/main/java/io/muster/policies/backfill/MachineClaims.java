package io.muster.policies.backfill;

import io.muster.policies.attempts.PreemptionSelector;
import io.muster.policies.model.Job;
import io.muster.policies.model.Worker;
import io.muster.policies.workers.JoinedMachines;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tracks, for one pass, the jobs that some of the pool's machines are too small or too old for. Such a job claims the idle machines
 * that suit it, so that later jobs cannot starve it. The other machines stay open to those later jobs.
 */
final class MachineClaims {
    private final JoinedMachines machines;
    private final PlannedGangs gangs;
    private final Set<Worker> claimed = new HashSet<>();
    private boolean anyJobWaits;

    MachineClaims(JoinedMachines machines, PlannedGangs gangs) {
        this.machines = machines;
        this.gangs = gangs;
    }

    /** Whether the pool has machines that are too small or too old for the job, and too few of the others are idle. */
    boolean lacksMachines(Job job) {
        return machines.anyUnsuitableFor(job) && idleFor(job).size() < job.width();
    }

    /** The widest that the job can be, if only some machines suit it. */
    int idleLimitFor(Job job) {
        return machines.anyUnsuitableFor(job) ? idleFor(job).size() : Integer.MAX_VALUE;
    }

    /** Claims the idle machines that suit the job, and returns how many. The first such job may preempt for the rest. */
    int claimFor(Job job) {
        List<Worker> idle = idleFor(job);
        claimed.addAll(idle);
        if (!anyJobWaits) {
            preemptFor(job, job.width() - idle.size());
        }
        anyJobWaits = true;
        return idle.size();
    }

    /** Keeps these idle workers from all later jobs. */
    void claim(List<Worker> workers) {
        claimed.addAll(workers);
    }

    boolean anyJobWaits() {
        return anyJobWaits;
    }

    boolean mayUse(Job job, Worker worker) {
        return JoinedMachines.suits(worker, job) && !claimed.contains(worker);
    }

    private List<Worker> idleFor(Job job) {
        Map<Worker, Job> starting = gangs.startsByWorker();
        return machines.suitableFor(job)
                .filter(worker -> worker.isIdle() && !starting.containsKey(worker) && !claimed.contains(worker))
                .toList();
    }

    private void preemptFor(Job preemptor, int lacking) {
        Map<Worker, Job> starting = gangs.startsByWorker();
        Map<Job, Integer> suitableWorkers = new HashMap<>();
        int stopping = 0;
        for (Worker worker : machines.suitableFor(preemptor).toList()) {
            Job gang = worker.running() == null ? starting.get(worker) : worker.running();
            if (gang != null) {
                suitableWorkers.merge(gang, 1, Integer::sum);
                stopping += gangs.isStopping(gang) ? 1 : 0;
            }
        }
        gangs.preemptFor(
                preemptor,
                List.of(new PreemptionSelector.Shortage(
                        lacking - stopping, gang -> suitableWorkers.getOrDefault(gang, 0))));
    }
}
