package io.muster.slurm.stepd;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.agent.TaskCommand;
import io.muster.agent.process.Signals;
import io.muster.protocol.process.NewSession;
import io.muster.slurm.command.SearchPath;
import io.muster.slurm.step.Background;
import io.muster.slurm.step.Channel;
import io.muster.slurm.step.SignalOrder;
import io.muster.slurm.step.StepLaunch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Runs the tasks that a job's steps have on this node. */
final class NodeSteps {
    private static final int NOT_FOUND = 2;
    private static final int NOT_EXECUTABLE = 13;
    private static final int KILLED = 137;

    private final Node node;
    private final NewSession sessions;
    private final Map<Integer, List<TaskCommand>> running = new HashMap<>();

    /** A signal may overtake its step's launch, because the two come on different connections. */
    private final BitSet stopped = new BitSet();

    private boolean closed;

    NodeSteps(Node node, NewSession sessions) {
        this.node = node;
        this.sessions = sessions;
    }

    /** Returns when the step's tasks have ended and srun has had all their output. */
    void serve(Channel srun) throws IOException, InterruptedException {
        StepLaunch launch = srun.receive(StepLaunch.class);
        try {
            Map<Integer, TaskCommand> tasks = start(launch, srun);
            Background.Running input = Background.start(() -> copyInput(srun, tasks));
            tasks.entrySet().stream()
                    .map(task -> Background.start(() -> report(task.getKey(), task.getValue(), srun)))
                    .toList()
                    .forEach(Background.Running::await);
            // Closing with unread input would reset the connection, and srun could lose the last output.
            input.await();
        } finally {
            forget(launch.step());
        }
    }

    synchronized void signal(int step, String signal) throws InterruptedException {
        boolean stops = signal.equals(SignalOrder.STOP_STEP);
        if (stops && stopped.get(step)) {
            return;
        }
        if (stops || signal.equals(SignalOrder.KILL)) {
            stopped.set(step);
        }
        List<ProcessHandle> processes = running.getOrDefault(step, List.of()).stream()
                .flatMap(task -> task.processes().stream())
                .toList();
        if (stops) {
            Signals.resume(processes);
        }
        Signals.send(stops ? "TERM" : signal, processes);
    }

    /** Signals every step, starts no more, and returns when all have ended. */
    synchronized void close(String signal) throws InterruptedException {
        closed = true;
        for (int step : running.keySet()) {
            signal(step, signal);
        }
        while (!running.isEmpty()) {
            wait();
        }
    }

    synchronized boolean isBusy() {
        return !running.isEmpty();
    }

    /** Tasks are left only if srun has gone while they were being started. */
    private synchronized void forget(int step) throws InterruptedException {
        signal(step, SignalOrder.KILL);
        running.remove(step);
        notifyAll();
    }

    /** A task that does not start is reported as having exited. */
    private synchronized Map<Integer, TaskCommand> start(StepLaunch launch, Channel srun)
            throws IOException, InterruptedException {
        Map<Integer, TaskCommand> tasks = new HashMap<>();
        List<TaskCommand> ofStep = running.computeIfAbsent(launch.step(), step -> new ArrayList<>());
        for (StepLaunch.Task task : launch.tasks()) {
            Path workdir = Path.of(launch.workdir());
            if (!Files.isDirectory(workdir)) {
                complain(
                        srun,
                        task,
                        "couldn't chdir to `" + workdir + "': No such file or directory: going to /tmp instead");
                workdir = Path.of("/tmp");
            }
            Path program = find(launch, workdir);
            if (closed || stopped.get(launch.step())) {
                sendExit(srun, task.id(), KILLED);
            } else if (program == null || !Files.isExecutable(program)) {
                String cause = program == null ? "No such file or directory" : "Permission denied";
                complain(srun, task, "execve(): " + launch.command().get(0) + ": " + cause);
                sendExit(srun, task.id(), program == null ? NOT_FOUND : NOT_EXECUTABLE);
            } else {
                try {
                    TaskCommand started = start(launch, task, program, workdir);
                    tasks.put(task.id(), started);
                    ofStep.add(started);
                } catch (IOException | IllegalArgumentException e) {
                    complain(srun, task, "cannot start the task: " + e.getMessage());
                    sendExit(srun, task.id(), 1);
                }
            }
        }
        return tasks;
    }

    private TaskCommand start(StepLaunch launch, StepLaunch.Task task, Path program, Path workdir)
            throws IOException, InterruptedException {
        List<String> argv = new ArrayList<>(launch.command());
        argv.set(0, program.toString());
        // Local workers share a machine, so the marker must differ between jobs too.
        String marker = UUID.randomUUID().toString();
        Map<String, String> variables = JobEnvironment.ofTask(node, launch, task);
        variables.put("MUSTER_SLURM_TASK", marker);
        ProcessBuilder builder = sessions.command(JobShell.command(launch.prolog(), launch.mergesError(), argv));
        return TaskCommand.start(
                JobShell.configure(builder, workdir, variables), node.folder(), "MUSTER_SLURM_TASK=" + marker);
    }

    /** As on Slurm, the working folder is searched too. A file that may be run wins over one that may not. */
    private @Nullable Path find(StepLaunch launch, Path workdir) {
        String path = JobShell.commandsFolder(node) + ":" + launch.searchPath();
        return SearchPath.filesNamed(launch.command().get(0), path, workdir)
                .min(Comparator.comparing(file -> !Files.isExecutable(file)))
                .orElse(null);
    }

    private static void report(int id, TaskCommand task, Channel srun) throws IOException, InterruptedException {
        List<Background.Running> copies = List.of(
                Background.start(() -> copyOutput(task.stdout(), Channel.Kind.STDOUT, id, srun)),
                Background.start(() -> copyOutput(task.stderr(), Channel.Kind.STDERR, id, srun)));
        int code = 1;
        try {
            code = task.awaitExit();
            copies.forEach(Background.Running::await);
        } finally {
            sendExit(srun, id, code);
        }
    }

    private static void copyOutput(ReadableByteChannel pipe, Channel.Kind kind, int id, Channel srun)
            throws IOException {
        try (pipe) {
            ByteBuffer buffer = ByteBuffer.allocate(Channel.MAX_FRAME_BYTES);
            while (pipe.read(buffer.clear()) >= 0) {
                srun.sendFrame(kind, id, Arrays.copyOf(buffer.array(), buffer.position()));
            }
        }
    }

    private static void copyInput(Channel srun, Map<Integer, TaskCommand> tasks)
            throws IOException, InterruptedException {
        Map<Integer, TaskInput> inputs = new HashMap<>();
        try {
            while (true) {
                Channel.Frame frame = srun.receiveFrame();
                TaskCommand task = tasks.get(frame.task());
                if (task != null) {
                    inputs.computeIfAbsent(frame.task(), id -> new TaskInput(task.stdin()))
                            .add(frame.content().array());
                }
            }
        } finally {
            for (TaskInput input : inputs.values()) {
                input.end();
            }
        }
    }

    private static void complain(Channel srun, StepLaunch.Task task, String message) throws IOException {
        srun.sendFrame(Channel.Kind.STDERR, task.id(), ("slurmstepd: error: " + message + "\n").getBytes(UTF_8));
    }

    private static void sendExit(Channel srun, int task, int code) throws IOException {
        srun.sendFrame(Channel.Kind.EXIT, task, Integer.toString(code).getBytes(UTF_8));
    }
}
