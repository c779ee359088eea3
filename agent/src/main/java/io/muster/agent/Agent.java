package io.muster.agent;

import io.muster.agent.files.WorkerFiles;
import io.muster.agent.output.OutputPipe;
import io.muster.protocol.AgentStatus;
import io.muster.protocol.Assignment;
import io.muster.protocol.DesiredState;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The agent's main loop. It reports this worker's status to the dispatcher, and passes each answer to the
 * {@link AgentReconciler}, which starts or stops the task.
 *
 * <p>The loop runs on the main thread and spends most of its time in a long poll. Each {@link Task} runs on its own
 * thread, which reports the result as soon as there is one. A shutdown hook calls {@link #terminate}.
 *
 * <p>A task keeps running while the dispatcher is unreachable, and its result is repeated until the dispatcher takes
 * the task away. The loop ends when the worker is no longer leased, or after an hour with neither a dispatcher nor a
 * running task.
 */
final class Agent {
    private static final Duration MAX_IDLE_WITHOUT_DISPATCHER = Duration.ofHours(1);
    private static final Duration HEARTBEAT_FILE_INTERVAL = Duration.ofMillis(500);
    private static final Duration LOG_FLUSH_TIMEOUT = Duration.ofSeconds(1);

    /**
     * The next sync call waits this long for a new task to end. A task that does end then takes one call instead of
     * two, and no call competes with its gang's start.
     */
    private static final Duration BRIEF_TASK = Duration.ofMillis(50);

    private static final long FIRST_RETRY_MILLIS = 50;
    private static final long MAX_RETRY_MILLIS = 1000;

    private final DispatcherClient dispatcher;
    private final WorkerContext context;
    private final PortReservation port = new PortReservation();
    private final AgentReconciler reconciler;
    private final WorkerFiles files;
    private final ExecSessions execs;

    /**
     * Completes with true if the latest task ended while the next sync call waited for it, and with false once that
     * call stops waiting.
     */
    private CompletableFuture<Boolean> endedBriefly = CompletableFuture.completedFuture(false);

    private CompletableFuture<Boolean> usageReported = CompletableFuture.completedFuture(true);

    Agent(DispatcherClient dispatcher, WorkerContext context, String address) {
        this.dispatcher = dispatcher;
        this.context = context;
        this.files = new WorkerFiles(dispatcher, context.folder(), SharedThreads.executor(), this::reportCacheSoon);
        this.execs = new ExecSessions(dispatcher);
        this.reconciler = new AgentReconciler(
                Long.toHexString(ThreadLocalRandom.current().nextLong()),
                address,
                port::number,
                new ProcessTaskFactory());
    }

    /** Runs until this worker is no longer needed, and returns the reason. */
    String run() throws IOException, InterruptedException {
        OutputPipe.renew(context.pipe());
        long retryMillis = FIRST_RETRY_MILLIS;
        long lastNeeded = System.nanoTime();
        long touchedAt = lastNeeded - HEARTBEAT_FILE_INTERVAL.toNanos();
        while (System.nanoTime() - lastNeeded < MAX_IDLE_WITHOUT_DISPATCHER.toNanos()) {
            if (System.nanoTime() - touchedAt >= HEARTBEAT_FILE_INTERVAL.toNanos()) {
                context.touchHeartbeatFile();
                touchedAt = System.nanoTime();
            }
            try {
                Optional<DesiredState> desired = dispatcher.sync(status(true));
                if (desired.isEmpty()) {
                    TaskFolder.deleteSpare(context.folder());
                    files.deleteCache();
                    return "this worker is no longer leased";
                }
                files.setReportsCache(Boolean.TRUE.equals(desired.get().reportsCache()));
                reconciler.reconcile(desired.get());
                if (desired.get().revision() == reconciler.revision()) {
                    execs.reconcile(desired.get().execs(), (Task) reconciler.task());
                }
                // While brief tasks follow each other, making a spare folder would only delay the next one.
                if (!awaitBriefTask() || desired.get().task() == null) {
                    TaskFolder.prepareSpare(context.folder());
                }
                retryMillis = FIRST_RETRY_MILLIS;
                lastNeeded = System.nanoTime();
            } catch (IOException e) {
                if (retryMillis == FIRST_RETRY_MILLIS) {
                    System.err.println("cannot reach the dispatcher: " + e.getMessage());
                }
                files.noteOutage();
                lastNeeded = reconciler.isBusy() ? System.nanoTime() : lastNeeded;
                Thread.sleep(retryMillis);
                retryMillis = Math.min(2 * retryMillis, MAX_RETRY_MILLIS);
            }
        }
        return "the dispatcher has been unreachable for an hour";
    }

    /**
     * Handles SIGTERM. In a pod, the task first gets its grace period, as far as the pod has it. The main loop runs on
     * meanwhile, so the task can save its files, and the dispatcher can still take it away.
     */
    void terminate() {
        Duration timeLeft = context.pod().gracePeriod();
        try {
            if (timeLeft != null && reconciler.task() instanceof Task task) {
                task.evict(timeLeft);
            }
            shutDown();
            context.pod().log().flush(LOG_FLUSH_TIMEOUT);
        } catch (InterruptedException | ExecutionException e) {
            shutDown();
        }
    }

    /** Kills the current task without reporting a result, and starts no other. */
    void shutDown() {
        reconciler.shutDown();
        files.deleteCache();
    }

    /** Returns true if the latest task ended within {@link #BRIEF_TASK}. */
    private boolean awaitBriefTask() throws InterruptedException {
        try {
            endedBriefly.get(BRIEF_TASK.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException | ExecutionException stillRunning) {
            endedBriefly.complete(false);
        }
        return endedBriefly.join();
    }

    private AgentStatus status(boolean longPoll) {
        AgentStatus ofTask = reconciler.status(longPoll);
        return ofTask.with(longPoll ? execs.ids() : List.of(), files.cacheReport());
    }

    private void reportResultNow() {
        try {
            dispatcher.sync(status(false));
        } catch (IOException e) {
            System.err.println("the result goes with the next call: " + e.getMessage());
        }
    }

    /** A report that is still on its way is not followed by another, because the next heartbeat will do. */
    private synchronized void reportUsageSoon() {
        if (usageReported.isDone()) {
            usageReported = SharedThreads.start(this::reportProgress);
        }
    }

    /** Other jobs may wait for this worker once the dispatcher knows what it has fetched. */
    private void reportCacheSoon() {
        SharedThreads.executor().execute(this::reportProgress);
    }

    private void reportProgress() {
        try {
            dispatcher.sync(status(false));
        } catch (IOException unreachable) {
            // The main loop reports an outage.
        }
    }

    private final class ProcessTaskFactory implements AgentReconciler.TaskFactory<Task> {
        @Override
        public Task create(String key, Assignment assignment) {
            long revision = reconciler.revision();
            CompletableFuture<Boolean> brief = new CompletableFuture<>();
            endedBriefly = brief;
            return new Task(
                    key,
                    assignment,
                    context,
                    (position, chunk) -> dispatcher.upload(key, revision, position, chunk),
                    new StagedRun(files, key, revision, assignment),
                    port,
                    () -> {
                        if (!brief.complete(true)) {
                            reportResultNow();
                        }
                    },
                    Agent.this::reportUsageSoon);
        }

        @Override
        public void start(Task task) {
            task.start();
        }
    }
}
