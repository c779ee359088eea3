package io.muster.dispatcher.history;

import io.muster.api.Micros;
import io.muster.api.job.JobSelection;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.protocol.TaskResult;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;

/** A scheduler in virtual time whose forgotten jobs go to a real index. */
public final class HistoryHarness implements AutoCloseable {
    public final SchedulerHarness scheduler;
    public final MemoryHistoryLog log = new MemoryHistoryLog();

    /** Runs the writes. A test may replace it to delay them. */
    Executor writes = Runnable::run;

    private final Path folder;
    private HistoryIndexer indexer;
    private JobHistory history;

    public HistoryHarness(String settings, long seed, Path folder) {
        this.folder = folder;
        scheduler = new SchedulerHarness(settings, seed);
        scheduler.archive = new HistoryWriter(log, work -> writes.execute(work), this::now);
        scheduler.restart();
        openIndex();
    }

    public State state() {
        return scheduler.state();
    }

    public JobHistory history() {
        indexer.follow(state());
        return history;
    }

    void openIndex() {
        indexer = new HistoryIndexer(log, folder, () -> scheduler.settings, this::now).start();
        history = new JobHistory(log, indexer, () -> scheduler.settings);
    }

    /** Runs a job of one task for a minute. */
    public void run(JobSpec.Builder job, int exitCode) {
        JobSpec spec = job.pool("default").queue("default").build();
        scheduler.step(batch -> batch.submit(List.of(spec), "ana"));
        finishRunningJobs(exitCode);
    }

    void finishRunningJobs(int exitCode) {
        scheduler.connectWorkers();
        scheduler.now += 60 * Micros.SECOND;
        List<JobRecord> running = List.copyOf(state().jobs().started());
        scheduler.step(batch -> running.forEach(job -> batch.updateScheduler(inside ->
                inside.taskEnded(job.id(), job.attempts().size(), 0, TaskResult.exited(exitCode, scheduler.now)))));
        scheduler.step(batch -> {});
    }

    /** Lists the jobs whose id or name has this text, with the elements of arrays. */
    public HistoryAnswer<List<String>> search(String text) {
        JobSearch search = new JobSearch(selection(Map.of()), text, 0, Micros.NEVER, Long.MAX_VALUE, true, true);
        return history()
                .search(state(), search, 1000, Long.MAX_VALUE)
                .map(jobs -> jobs.stream().map(job -> job.record().id()).toList());
    }

    static JobSelection selection(Map<String, String> labels) {
        return new JobSelection(null, labels, null, null, null, List.of());
    }

    @Override
    public void close() {
        indexer.close();
    }

    private Instant now() {
        return Micros.toInstant(scheduler.now);
    }
}
