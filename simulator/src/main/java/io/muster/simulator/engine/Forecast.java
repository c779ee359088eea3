package io.muster.simulator.engine;

import io.muster.api.job.JobState;
import io.muster.api.pool.WorkerState;
import io.muster.policies.Scheduler;
import io.muster.policies.SchedulerSnapshot;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Turns;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.history.RuntimeEstimate;
import io.muster.policies.history.SchedulingHistory;
import io.muster.policies.status.Change;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Predicts when queued jobs will start. It runs a copy of the scheduler forward in virtual time, assuming that each job
 * takes its estimated run time and that no new jobs arrive.
 *
 * <p>It runs on the calling thread and changes the scheduler that it is given, so the caller passes a private copy
 * restored from a snapshot.
 *
 * <p>A forecast always ends, because its steps are bounded and the caller can stop it. It may leave jobs out, and its
 * times are only as good as the estimates.
 */
public final class Forecast {

    private final SchedulingHistory history;
    private final EventLoop loop;
    private final Map<String, Long> starts = new HashMap<>();

    /** The queued jobs that have not started yet. Elements that an array creates on the way are not among them. */
    private final Set<String> waiting = new HashSet<>();

    private Forecast(Scheduler scheduler) {

        this.history = scheduler.history();
        this.loop = new EventLoop(scheduler);
    }

    /**
     * Returns the predicted start time of each queued job, by id. A job is left out if it waits behind one of unknown
     * length, or has not started when {@code shouldContinue} turns false.
     */
    public static Map<String, Long> predictStarts(
            Scheduler restored, SchedulerSnapshot snapshot, BooleanSupplier shouldContinue) {
        Forecast forecast = new Forecast(restored);
        snapshot.workers().forEach(forecast::scheduleNextEvent);
        snapshot.jobs().forEach(forecast::scheduleNextEvent);
        for (JobRecord job : snapshot.jobs()) {
            ArrayProgress array = snapshot.arrays().get(job.id());
            if (job.state() == JobState.QUEUED
                    && (array == null || !array.summary().hasStarted())) {
                forecast.waiting.add(job.id());
            }
        }
        forecast.run(shouldContinue);
        return forecast.starts;
    }

    private void run(BooleanSupplier shouldContinue) {
        loop.schedule(loop.now(), () -> {});
        // Bound the steps, because a lease that always times out would be retried forever.
        for (long steps = 1000 + 20L * waiting.size();
                steps > 0 && !waiting.isEmpty() && !loop.isIdle() && shouldContinue.getAsBoolean();
                steps--) {
            for (Change change : loop.step()) {
                if (change instanceof Change.OfJob ofJob) {
                    if (ofJob.step() == Change.JobStep.STARTED) {
                        started(ofJob.job());
                    }
                    scheduleNextEvent(ofJob.job());
                } else if (change instanceof Change.OfArray ofArray && ofArray.isStart()) {
                    started(ofArray.array());
                } else if (change instanceof Change.OfWorker ofWorker) {
                    scheduleNextEvent(ofWorker.worker());
                }
            }
        }
    }

    private void started(JobRecord job) {
        if (waiting.remove(job.id())) {
            starts.put(job.id(), loop.now());
        }
    }

    private void scheduleNextEvent(JobRecord job) {
        if (job.state() != JobState.RUNNING) {
            return;
        }
        loop.stopTasks(job);
        for (AttemptRecord attempt : job.runningAttempts()) {
            int width = attempt.placements().size();
            RuntimeEstimate estimate = history.estimate(job.submission(), width)
                    .resumedAfter(Turns.savedWork(job) * job.spec().tasks() / width);
            if (attempt.outcome() == null && estimate.basis() != RuntimeEstimate.Basis.UNKNOWN) {
                loop.scheduleCompletion(
                        job, attempt, loop.now() + estimate.remainingAfter(loop.now() - attempt.startedAt()));
            }
        }
    }

    private void scheduleNextEvent(WorkerRecord worker) {
        if (worker.state() == WorkerState.LEASING && worker.contact() == null) {
            loop.scheduleWorkerUp(
                    worker,
                    worker.requestedAt() + history.latency(worker.pool()).lease());
        }
    }
}
