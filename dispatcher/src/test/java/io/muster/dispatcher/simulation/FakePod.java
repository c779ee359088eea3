package io.muster.dispatcher.simulation;

import io.muster.agent.AgentReconciler;
import io.muster.api.Micros;
import io.muster.dispatcher.simulation.SimulatedEnvironment.Fault;
import io.muster.protocol.AgentProtocol;
import io.muster.protocol.AgentStatus;
import io.muster.protocol.Assignment;
import io.muster.protocol.Incarnation;
import io.muster.protocol.TaskResult;
import java.util.List;
import java.util.function.Consumer;

/** A worker that runs the agent's real logic. Its tasks are timers, and its calls cross the faulty network. */
final class FakePod implements AgentReconciler.TaskFactory<FakePod.Task> {
    final String id;
    long cutOffUntil;
    Task task;

    private final SimulationRun run;
    private final SimulatedEnvironment env;
    private final FakeCache cache = new FakeCache();
    private AgentReconciler agent;
    private long call;

    FakePod(SimulationRun run, String id) {
        this.run = run;
        this.env = run.env;
        this.id = id;
        restartAgent();
    }

    void restartAgent() {
        halt();
        agent = new AgentReconciler(Incarnation.of("i" + env.random.nextInt(1 << 30)), "10.0.0.1", () -> 20_000, this);
        callAgainAfter(env.seconds(0.2, 3));
    }

    void halt() {
        agent = null;
        if (task != null) {
            task.abandon();
        }
    }

    void cutOff() {
        cutOffUntil = env.now + env.seconds(5, 90);
    }

    @Override
    public Task create(String key, Assignment assignment) {
        return new Task(key, assignment);
    }

    @Override
    public void start(Task next) {
        run.checker.starting(this, next);
        task = next;
        cache.fetch(next.assignment.files());
        next.hangs = !env.faultsHaveStopped() && env.random.nextInt(25) == 0;
        if (!next.hangs) {
            int code = env.random.nextInt(15) == 0 ? env.oneOf(List.of(3, 127)) : 0;
            boolean fails = next.assignment.job().equals(SimulatedUsers.FAILING_JOB);
            Runnable end = () -> next.end(TaskResult.Ending.EXITED, fails ? 1 : code);
            boolean isReplica =
                    next.assignment.files() != null && next.assignment.files().compared();
            env.after(
                    env.seconds(0, 8) + run.stragglers.delayOf(next.assignment),
                    isReplica ? () -> run.volunteers.saveOutputs(id, next.key, end) : end);
        }
    }

    /** The agent waits only for its latest call, so each new call replaces the previous one. */
    private void callAgainAfter(long delay) {
        long mine = ++call;
        env.after(delay, () -> {
            if (mine == call && agent != null) {
                callAgainAfter(Micros.of(AgentProtocol.CALL_TIMEOUT));
                sync(true, call);
            }
        });
    }

    private void sync(boolean hold, long number) {
        AgentReconciler caller = agent;
        AgentStatus status = cache.addTo(caller.status(hold));
        Consumer<Runnable> wire = message -> {
            if (env.now >= cutOffUntil) {
                env.send(message);
            }
        };
        wire.accept(() -> run.request(
                dispatcher -> dispatcher.agentSync.sync(id, status),
                answer -> wire.accept(() -> {
                    if (agent == caller && hold) {
                        answer.flatMap(orders -> orders).ifPresent(cache::follow);
                        answer.ifPresent(orders -> orders.ifPresentOrElse(caller::reconcile, this::halt));
                        if (number == call) {
                            callAgainAfter(answer.isPresent() ? 0 : Micros.SECOND);
                        }
                    }
                })));
    }

    final class Task implements AgentReconciler.TaskHandle {
        final Assignment assignment;
        TaskResult result;
        boolean hangs;
        private final String key;
        private boolean running = true;
        private boolean stopping;
        private long timeLimit;

        Task(String key, Assignment assignment) {
            this.key = key;
            this.assignment = assignment;
            this.timeLimit = assignment.timeLimitMicros();
        }

        @Override
        public Long timeLimitMicros() {
            return timeLimit;
        }

        @Override
        public void setTimeLimit(long micros) {
            timeLimit = micros;
            run.checker.reasons.add("time limit of a running task");
        }

        @Override
        public String key() {
            return key;
        }

        @Override
        public TaskResult result() {
            return result;
        }

        @Override
        public boolean isRunning() {
            return running;
        }

        @Override
        public boolean isStopping() {
            return stopping;
        }

        @Override
        public void stop() {
            stopping = true;
            env.after(env.seconds(0, 2), () -> end(TaskResult.Ending.STOPPED, 143));
        }

        @Override
        public void abandon() {
            running = false;
        }

        private void end(TaskResult.Ending ending, int code) {
            if (running) {
                running = false;
                long clockError = env.injects(Fault.CLOCK_JUMP, 0.1) ? env.seconds(-600, 600) : 0;
                result = new TaskResult(ending, code, env.now + clockError, null);
                sync(false, 0);
            }
        }
    }
}
