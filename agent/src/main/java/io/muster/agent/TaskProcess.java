package io.muster.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.muster.agent.mpi.MpiTask;
import io.muster.agent.output.OutputPipe;
import io.muster.agent.output.OutputSpool;
import io.muster.agent.process.ProcessTable;
import io.muster.agent.process.ProcessTracker;
import io.muster.protocol.Assignment;
import io.muster.protocol.EndingRules;
import io.muster.protocol.process.PidFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A task's command, running in a session of its own, with both its output streams copied to a spool. */
final class TaskProcess {
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(2);

    /** A command of {@code muster exec} may be what ended the task, so it gets this long to exit by itself. */
    private static final Duration LAST_COMMANDS_TIMEOUT = Duration.ofMillis(250);

    private static final String ARGUMENTS_TOO_LONG = "Argument list too long";

    private final TaskStarter.Started command;
    private final OutputPipe pipe;
    private final CompletableFuture<Boolean> copier;
    private final ProcessTracker processes;
    private final TaskSignals signals;
    private final TaskCommands commands;

    private TaskProcess(
            TaskStarter.Started command,
            OutputPipe pipe,
            OutputSpool spool,
            TaskSignals signals,
            TaskCommands commands) {
        this.commands = commands;
        this.command = command;
        this.pipe = pipe;
        this.processes = signals.processes();
        this.signals = signals;
        this.copier = SharedThreads.start(() -> pipe.drainInto(spool));
    }

    static TaskProcess start(
            Assignment task,
            WorkerContext context,
            TaskFolder folder,
            OutputSpool spool,
            ProcessTable newProcesses,
            TaskCommands commands)
            throws IOException, InterruptedException, CannotStartException {
        if (task.secrets().problem() != null) {
            throw new CannotStartException(
                    CannotStartException.CANNOT_RUN, task.secrets().problem());
        }
        Path workdir = folder.scratch().resolve(requireNonNullElse(task.workdir(), ""));
        if (!Files.isDirectory(workdir) || !Files.isExecutable(workdir)) {
            throw new CannotStartException(
                    CannotStartException.CANNOT_RUN,
                    "workdir " + workdir + " is not a folder that the worker can enter");
        }
        // A spare folder has this file already. It is not truncated, because ext4 would then flush it at once.
        Files.writeString(folder.hostfile(), TaskEnvironment.hostfile(task), StandardOpenOption.CREATE);
        List<String> argv = argvOf(task, folder);
        String secret = task.mpiSecret();
        MpiTask mpi = secret == null
                ? null
                : MpiTask.prepare(
                        task,
                        argv,
                        TaskGpus.of(task.allocationOrNone(), context.environment()),
                        secret,
                        PortReservation.mpiPortOf(task.masterPort()),
                        folder.root(),
                        folder.hostfile());
        Map<String, String> environment =
                TaskEnvironment.of(task, context, folder, workdir, mpi == null ? Map.of() : mpi.variables());
        String searchPath = environment.getOrDefault("PATH", "/bin:/usr/bin");
        String file = findProgram(argv.get(0), workdir, searchPath);
        if (mpi != null) {
            environment.put("PATH", searchPath + ":" + folder.root());
        }

        TaskStarter.Command toStart = mpi == null
                ? new TaskStarter.Command(file, argv, workdir, environment)
                : new TaskStarter.Command(mpi.argv().get(0), mpi.argv(), workdir, mpi.environment(environment));
        OutputPipe pipe = new OutputPipe(context.pipe());
        TaskStarter.Started command;
        try {
            command = pipe.start(output -> context.starter().start(toStart, output));
        } catch (IOException e) {
            if (String.valueOf(e.getMessage()).contains(ARGUMENTS_TOO_LONG)) {
                throw new CannotStartException(
                        CannotStartException.CANNOT_RUN, "its command or env is too long for the operating system");
            }
            throw e;
        }
        ProcessHandle leader = command.leader();
        PidFile.write(folder.leaderPidFile(), leader);
        commands.open(context.starter().sessions(), folder, workdir, environment);
        return new TaskProcess(
                command,
                pipe,
                spool,
                new TaskSignals(task, folder, leader, folder.processes(newProcesses, leader)),
                commands);
    }

    ProcessHandle leader() {
        return command.leader();
    }

    void warn(EndingRules.Delivery warning) throws InterruptedException {
        signals.warn(warning);
    }

    /** Completes with the exit code, which is 128 + n for signal n. */
    @SuppressWarnings("FutureReturnValueIgnored") // The returned future carries the outcome.
    CompletableFuture<Integer> exit() {
        CompletableFuture<Integer> code = new CompletableFuture<>();
        // Process.onExit would start a thread for each of its stages on a machine with few cores.
        SharedThreads.start(() -> {
            try {
                code.complete(command.exit().await());
            } catch (InterruptedException e) {
                code.completeExceptionally(e);
            }
        });
        return code;
    }

    /** Terminates the command and every process that it started, and collects the rest of their output. */
    void terminate(Supplier<Duration> grace) throws IOException, InterruptedException {
        commands.close(Duration.ZERO);
        signals.stop(grace);
        drainOutput();
    }

    /**
     * Waits for the processes that the command left running, such as a tee that holds its last lines. Those that
     * outlast the timeout are terminated.
     *
     * @return whether all of them finished in time
     */
    boolean awaitLeftovers(Supplier<Duration> timeout, Supplier<Duration> grace)
            throws IOException, InterruptedException {
        commands.close(LAST_COMMANDS_TIMEOUT);
        boolean finished = processes.awaitExit(timeout);
        if (!finished) {
            processes.terminate(grace);
        }
        return drainOutput() && finished;
    }

    /** Returns false if a process that escaped the task still holds the pipe. */
    private boolean drainOutput() throws IOException, InterruptedException {
        try {
            copier.get(DRAIN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (TimeoutException | ExecutionException stillCopying) {
            pipe.cutOff();
            copier.join();
            return false;
        }
    }

    /**
     * The script is passed to its interpreter and not executed, because the agent's folder may be mounted with noexec.
     */
    private static List<String> argvOf(Assignment task, TaskFolder folder) throws IOException {
        List<String> interpreter = task.interpreter();
        if (interpreter == null) {
            return task.argv();
        }
        Files.write(folder.script(), task.argv().get(task.argv().size() - 1).getBytes(UTF_8));
        return Stream.concat(interpreter.stream(), Stream.of(folder.script().toString()))
                .toList();
    }

    /** Returns the path by which a shell in {@code workdir} would run the program. */
    static String findProgram(String program, Path workdir, String searchPath) throws CannotStartException {
        boolean exists = false;
        for (String folder : program.contains("/") ? new String[] {""} : searchPath.split(":", -1)) {
            Path candidate = workdir.resolve(folder).resolve(program);
            if (Files.isRegularFile(candidate) && Files.isExecutable(candidate)) {
                return program.contains("/") ? program : (folder.isEmpty() ? "." : folder) + "/" + program;
            }
            exists |= Files.exists(candidate);
        }
        throw exists
                ? new CannotStartException(
                        CannotStartException.CANNOT_RUN, "command '" + program + "' is not an executable file")
                : new CannotStartException(CannotStartException.NOT_FOUND, "command '" + program + "' was not found");
    }
}
