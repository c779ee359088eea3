package io.muster.policies.backfill;

import static java.util.Objects.requireNonNull;

import io.muster.api.job.Replication;
import io.muster.policies.attempts.PreemptionSelector;
import io.muster.policies.model.Job;
import io.muster.policies.model.Worker;
import io.muster.policies.workers.JoinedMachines;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tracks, for one pass, the jobs that some of the pool's machines are too small or too old for, and the replicas whose
 * jobs have used some of them. Such a job claims the idle machines
 * that suit it, so that later jobs cannot starve it. The other machines stay open to those later jobs.
 */
final class MachineClaims {
    private final JoinedMachines machines;
    private final PlannedGangs gangs;
    private final Set<Worker> claimed = new HashSet<>();
    private int waitingJobs;

    MachineClaims(JoinedMachines machines, PlannedGangs gangs) {
        this.machines = machines;
        this.gangs = gangs;
    }

    /** Whether the pool has machines that are too small or too old for the job, and too few of the others are idle. */
    boolean lacksMachines(Job job) {
        return (machines.anyUnsuitableFor(job) || avoidsMachines(job))
                && idleFor(job).size() < job.width();
    }

    /** The widest that the job can be, if only some machines suit it. */
    int idleLimitFor(Job job) {
        return machines.anyUnsuitableFor(job) ? idleFor(job).size() : Integer.MAX_VALUE;
    }

    /** Claims the idle machines that suit the job, and returns how many. The first such job may preempt for the rest. */
    int claimFor(Job job) {
        List<Worker> idle = idleFor(job);
        claimed.addAll(idle);
        if (!anyJobWaits()) {
            preemptFor(job, job.width() - idle.size());
        }
        waitingJobs++;
        return idle.size();
    }

    /** Keeps these idle workers from all later jobs. */
    void claim(List<Worker> workers) {
        claimed.addAll(workers);
    }

    /** Whether the job is a replica that some machines may not run. A job with an equal request may well use those. */
    boolean avoidsMachines(Job job) {
        return !avoidedBy(job).isEmpty();
    }

    /** Whether the pass should go on to the jobs with the request of this one, which waits. The depth bounds its work. */
    boolean searchesPast(Job job) {
        return waitingJobs < BackfillPass.SEARCH_DEPTH && avoidsMachines(job);
    }

    boolean anyJobWaits() {
        return waitingJobs > 0;
    }

    boolean mayUse(Job job, Worker worker) {
        return JoinedMachines.suits(worker, job) && !claimed.contains(worker) && isNotAmong(avoidedBy(job), worker);
    }

    private List<Worker> idleFor(Job job) {
        Map<Worker, Job> starting = gangs.startsByWorker();
        return usableBy(job)
                .filter(worker -> worker.isIdle() && !starting.containsKey(worker) && !claimed.contains(worker))
                .toList();
    }

    private void preemptFor(Job preemptor, int lacking) {
        Map<Worker, Job> starting = gangs.startsByWorker();
        Map<Job, Integer> suitableWorkers = new HashMap<>();
        int stopping = 0;
        for (Worker worker : usableBy(preemptor).toList()) {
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

    private Stream<Worker> usableBy(Job job) {
        Set<String> avoided = avoidedBy(job);
        return machines.suitableFor(job).filter(worker -> isNotAmong(avoided, worker));
    }

    /** The machines that the replica's job has used, and those on which this pass starts its other replicas. */
    private Set<String> avoidedBy(Job job) {
        if (!job.isCopy() || !Replication.isAskedBy(job.spec())) {
            return Set.of();
        }
        Set<String> avoided = new HashSet<>(JoinedMachines.usedBy(job));
        for (Job sibling : job.original().copies()) {
            gangs.workersOf(sibling)
                    .forEach(
                            worker -> avoided.add(requireNonNull(worker.record().machine())));
        }
        return avoided;
    }

    private static boolean isNotAmong(Set<String> names, Worker worker) {
        return names.isEmpty() || !names.contains(worker.record().machine());
    }
}
