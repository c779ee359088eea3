package io.muster.dispatcher.agents;

import io.muster.api.job.ResourceUsage;
import io.muster.dispatcher.loop.Leadership;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.Jobs;
import io.muster.dispatcher.state.LiveUsage;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.protocol.AgentStatus;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Keeps what the agents' heartbeats say about their running tasks: what each has used, and how long it has been silent.
 * None of it is committed. Any thread may call it.
 */
public final class TaskReports {
    private record Used(String job, int attempt, int rank, ResourceUsage usage) {}

    private final Leadership leadership;
    private final CommittedState committed;
    private final LiveUsage usage = new LiveUsage();
    private final SilenceMonitor silences = new SilenceMonitor();
    private final Map<String, Used> untoldByWorker = new ConcurrentHashMap<>();

    TaskReports(Leadership leadership, CommittedState committed) {
        this.leadership = leadership;
        this.committed = committed;
    }

    public LiveUsage usage() {
        return usage;
    }

    /** Forgets the tasks that have ended, and tells the scheduler of silent gangs and of new usage. */
    public void tick() {
        Jobs jobs = committed.get().jobs();
        usage.retainRunning(jobs);
        silences.retainRunning(jobs);
        if (!leadership.isActive()) {
            untoldByWorker.clear();
            return;
        }
        tellUsage();
        for (JobRecord job : jobs.started()) {
            for (AttemptRecord attempt : job.runningAttempts()) {
                if (silences.hasReachedLimit(job, attempt)) {
                    leadership
                            .eventQueue()
                            .post("attempt-silent", scheduler -> scheduler.attemptSilent(job.id(), attempt.number()));
                }
            }
        }
    }

    void record(String worker, AssignedTask task, AgentStatus status) {
        ResourceUsage used =
                status.result() == null ? status.usage() : status.result().usage();
        if (used != null) {
            usage.record(worker, task.key(), used);
        }
        if (status.usage() != null) {
            untoldByWorker.put(worker, new Used(task.job().id(), task.attempt().number(), task.rank(), status.usage()));
        }
        if (status.silentMicros() != null && task.job().spec().silenceLimit() != null) {
            silences.record(
                    worker, task.key(), status.silentMicros(), TimeUnit.NANOSECONDS.toMicros(System.nanoTime()));
        }
    }

    /** The scheduler stores these figures if a worker is lost. They share one input, because each input costs a decision. */
    private void tellUsage() {
        List<Used> news = List.copyOf(untoldByWorker.keySet()).stream()
                .flatMap(worker -> Stream.ofNullable(untoldByWorker.remove(worker)))
                .toList();
        if (!news.isEmpty()) {
            leadership
                    .eventQueue()
                    .post(
                            "tasks-used",
                            scheduler -> news.forEach(
                                    used -> scheduler.taskUsed(used.job(), used.attempt(), used.rank(), used.usage())));
        }
    }
}
