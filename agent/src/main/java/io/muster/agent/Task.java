package io.muster.agent;

import io.muster.agent.mpi.MpiTask;
import io.muster.agent.output.OutputSpool;
import io.muster.agent.pod.Pod;
import io.muster.agent.pod.PodLog;
import io.muster.agent.process.MemoryLimit;
import io.muster.agent.process.ProcessTable;
import io.muster.agent.usage.UsageMeter;
import io.muster.api.Micros;
import io.muster.api.job.ResourceUsage;
import io.muster.protocol.Assignment;
import io.muster.protocol.EndingRules;
import io.muster.protocol.TaskResult;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs one task from its start to its result, on a thread of its own. */
final class Task implements AgentReconciler.TaskHandle {
    static final int NO_EXIT_CODE = -1;

    /** A process that a signal kills exits with this plus the signal's number. */
    private static final int KILLED_BY_SIGNAL = 128;

    private final String key;
    private final Assignment assignment;
    private final WorkerContext context;
    private final OutputUploader.Destination output;
    private final StagedRun staged;
    private final PortReservation port;
    private final Runnable onResult;
    private final Runnable onGrowth;
    private final TimeLimit timeLimit;
    private final GracePeriod grace;
    private final CompletableFuture<Integer> stopRequest = new CompletableFuture<>();
    private final CompletableFuture<Boolean> processesGone = new CompletableFuture<>();
    private final CompletableFuture<Boolean> everythingSaved = new CompletableFuture<>();
    private final TaskCommands commands = new TaskCommands(processesGone);
    private final long receivedNanos = System.nanoTime();
    private volatile boolean toldToStop;
    private volatile boolean evicted;
    private volatile boolean abandoned;
    private volatile @Nullable Finished finished;
    private volatile @Nullable UsageMeter meter;
    private volatile @Nullable OutputSpool printed;

    private record Finished(Exit exit, TaskResult.Omissions omissions, long lastOutputNanos) {}

    Task(
            String key,
            Assignment assignment,
            WorkerContext context,
            OutputUploader.Destination output,
            StagedRun staged,
            PortReservation port,
            Runnable onResult,
            Runnable onGrowth) {
        this.key = key;
        this.assignment = assignment;
        this.context = context;
        this.output = output;
        this.staged = staged;
        this.port = port;
        this.onResult = onResult;
        this.onGrowth = onGrowth;
        this.timeLimit = new TimeLimit(assignment.timeLimitMicros(), assignment.endingOrDefault());
        this.grace = new GracePeriod(assignment.gracePeriodMicros());
    }

    @Override
    public String key() {
        return key;
    }

    /**
     * The times are computed for each report, so they are right however late it is sent, even if the wall clock
     * changes.
     */
    @Override
    public @Nullable TaskResult result() {
        Finished done = finished;
        if (done == null) {
            return null;
        }
        Exit exit = done.exit();
        long now = Micros.of(Instant.now());
        long age = microsSince(exit.atNanos());
        return new TaskResult(
                exit.ending(),
                exit.code(),
                now - age,
                exit.detail(),
                new TaskResult.Timing(TimeUnit.NANOSECONDS.toMicros(exit.atNanos() - receivedNanos), age),
                done.omissions().equals(TaskResult.Omissions.NONE) ? null : done.omissions(),
                usage());
    }

    @Override
    public @Nullable ResourceUsage usage() {
        UsageMeter started = meter;
        return started == null ? null : started.usage();
    }

    /** A task whose result is only waiting for its output to be stored must not pass for one that hangs. */
    @Override
    public @Nullable Long silentMicros() {
        Finished done = finished;
        if (done != null) {
            return microsSince(done.lastOutputNanos());
        }
        OutputSpool spool = printed;
        return spool == null ? null : microsSince(spool.lastOutputNanos());
    }

    @Override
    public Long timeLimitMicros() {
        return timeLimit.micros();
    }

    @Override
    public void setTimeLimit(long micros) {
        timeLimit.set(micros);
    }

    @Override
    public boolean isRunning() {
        return !processesGone.isDone();
    }

    @Override
    public boolean isStopping() {
        return toldToStop;
    }

    TaskCommands commands() {
        return commands;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own end.
    void start() {
        SharedThreads.start(this::run);
    }

    @Override
    public void stop() {
        toldToStop = true;
        stopRequest.complete(NO_EXIT_CODE);
    }

    @Override
    public void abandon() {
        abandoned = true;
        grace.shorten();
        stop();
        processesGone.join();
    }

    /**
     * Stops the task because its pod ends in this time, and waits until its output and files are saved. It reports no
     * result, which would free the worker for another task. The dispatcher hears of the pod's end instead.
     */
    void evict(Duration timeLeft) throws InterruptedException, ExecutionException {
        evicted = true;
        grace.endWithin(Pod.taskPartOf(timeLeft));
        stopRequest.complete(NO_EXIT_CODE);
        completesWithin(everythingSaved, Micros.of(timeLeft));
    }

    private void run() {
        PodLog log = context.pod().log();
        log.begin(assignment);
        try {
            TaskFolder folder = TaskFolder.create(context.folder(), key);
            try (OutputSpool spool = new OutputSpool(
                    folder.output(),
                    assignment.outputLimit(),
                    assignment.secrets().toMask(),
                    log::append)) {
                OutputUploader uploader = new OutputUploader(spool, output, () -> abandoned);
                CompletableFuture<?> uploaded = SharedThreads.start(uploader);
                Exit exit = staged.run(folder, spool, stopRequest::isDone, () -> abandoned, () -> {
                    printed = spool;
                    Exit ofCommand = execute(folder, spool);
                    printed = null;
                    processesGone.complete(true);
                    return ofCommand;
                });
                processesGone.complete(true);
                // Scratch files go first, because they may fill a disk that the dispatcher needs to store the result.
                deleteFolder(folder.scratch());
                spool.finish();
                log.end(assignment, exit.ending(), exit.code());
                uploaded.join();
                holdFailure(exit);
                if (!abandoned && !evicted) {
                    finished = new Finished(
                            exit,
                            new TaskResult.Omissions(
                                    spool.droppedBytes() + uploader.lostBytes(), spool.hasMasked(), exit.cutShort()),
                            spool.lastOutputNanos());
                    onResult.run();
                }
            }
            deleteFolder(folder.root());
            context.starter().prepareForLaterTasks(context.folder());
        } catch (IOException | InterruptedException | ExecutionException e) {
            throw new IllegalStateException("cannot run a task: " + e, e);
        } finally {
            processesGone.complete(true);
            everythingSaved.complete(true);
        }
    }

    private Exit execute(TaskFolder folder, OutputSpool spool)
            throws IOException, InterruptedException, ExecutionException {
        if (stopRequest.isDone()) {
            return Exit.now(TaskResult.Ending.STOPPED, NO_EXIT_CODE, null);
        }
        boolean isRankZero = assignment.rank() == 0;
        if (isRankZero) {
            port.releaseToTask();
        }
        try {
            MemoryLimit memory = MemoryLimit.fromNowOn(context.environment());
            Exit exit = measure(folder, spool);
            // A script may go on after one of its commands was killed, and end in a way that hides it.
            String subject = exit.isFailure() ? "" : "a process of rank " + assignment.rank() + " ";
            return memory.explainKill()
                    .map(kill -> exit.withDetail(subject + kill))
                    .orElse(exit);
        } catch (CannotStartException e) {
            return Exit.now(TaskResult.Ending.EXITED, e.exitCode, "could not start: " + e.getMessage());
        } catch (InvalidPathException e) {
            return Exit.now(
                    TaskResult.Ending.EXITED, CannotStartException.CANNOT_RUN, "could not start: " + e.getMessage());
        } finally {
            if (isRankZero) {
                port.renew();
            }
        }
    }

    private Exit measure(TaskFolder folder, OutputSpool spool)
            throws IOException, InterruptedException, ExecutionException, CannotStartException {
        UsageMeter usage = UsageMeter.create(
                TaskGpus.of(assignment.allocationOrNone(), context.environment()), context.environment());
        ProcessTable newProcesses = ProcessTable.fromNowOn();
        TaskProcess process = TaskProcess.start(assignment, context, folder, spool, newProcesses, commands);
        if (usage == null) {
            return supervise(process, folder);
        }
        meter = usage;
        usage.start(folder.processes(newProcesses, process.leader()), SharedThreads.executor(), onGrowth);
        try {
            return supervise(process, folder);
        } finally {
            usage.finish();
        }
    }

    private Exit supervise(TaskProcess process, TaskFolder folder)
            throws IOException, InterruptedException, ExecutionException {
        CompletableFuture<Integer> exit = process.exit();
        TaskResult.Ending ending = timeLimit.await(CompletableFuture.anyOf(exit, stopRequest), process::warn)
                ? TaskResult.Ending.STOPPED
                : TaskResult.Ending.TIMED_OUT;
        if (exit.isDone()) {
            EndingRules.Delivery warned = timeLimit.warned();
            Exit own = awaitLeftovers(process, exit.get(), folder);
            return warned != null && own.code() > KILLED_BY_SIGNAL
                    ? own.withDetail("exited with code " + own.code() + " after SIG" + warned.signal()
                            + " warned it of the time limit; that signal kills a program that does not handle it")
                    : own;
        }
        process.terminate(grace.begin());
        return Exit.now(ending, exit.getNow(NO_EXIT_CODE), null);
    }

    /**
     * Waits for the processes that the command left behind. A stop request does not shorten the wait, because a failed
     * gang's last lines say why it failed.
     */
    private Exit awaitLeftovers(TaskProcess process, int code, TaskFolder folder)
            throws IOException, InterruptedException {
        long exitedNanos = System.nanoTime();
        boolean inTime = process.awaitLeftovers(
                () -> abandoned ? Duration.ZERO : TaskResult.LEFTOVER_PROCESS_TIMEOUT, grace::shortened);
        // A failure is dated at the command's exit, because the gang's earliest failure is reported as the cause.
        return code == 0
                ? new Exit(TaskResult.Ending.EXITED, 0, MpiTask.warningIn(folder.root()), System.nanoTime(), !inTime)
                : new Exit(TaskResult.Ending.EXITED, code, null, exitedNanos, !inTime);
    }

    /** Gives rank 0 the grace period to end by itself, before this task's failure stops the gang. */
    private void holdFailure(Exit exit) throws InterruptedException, ExecutionException {
        if (assignment.endingOrDefault().holdsFailure()
                && exit.ending() == TaskResult.Ending.EXITED
                && exit.code() != 0) {
            completesWithin(stopRequest, assignment.gracePeriodMicros() - microsSince(exit.atNanos()));
        }
    }

    private static boolean completesWithin(CompletableFuture<?> event, long micros)
            throws InterruptedException, ExecutionException {
        try {
            event.get(micros, TimeUnit.MICROSECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        }
    }

    private static long microsSince(long nanos) {
        return TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - nanos);
    }

    private static void deleteFolder(Path folder) {
        try {
            // Most scratch folders are empty.
            if (!folder.toFile().delete()) {
                Folders.delete(folder);
            }
        } catch (IOException e) {
            System.err.println("cannot remove a scratch folder: " + e);
        }
    }
}
