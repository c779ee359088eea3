package io.muster.agent;

import io.muster.agent.terminal.TerminalMain;
import io.muster.api.exec.ExecTerminal;
import io.muster.protocol.process.NewSession;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs further commands inside one running task, in its working folder and with its variables.
 *
 * <p>The commands have the task's marker variable, so whatever sweeps up a task's processes finds them too. They are
 * killed before the task looks for its own leftovers, so they neither delay it nor show in its result.
 */
final class TaskCommands {
    /** Marks the processes of one command. */
    static final String ID_VARIABLE = "MUSTER_EXEC_ID";

    private record Surroundings(
            NewSession sessions, TaskFolder folder, Path workdir, Map<String, String> environment) {}

    private final CompletableFuture<?> taskGone;
    private final CompletableFuture<Surroundings> surroundings = new CompletableFuture<>();
    private final List<TaskCommand> running = new ArrayList<>();
    private boolean closed;

    /** Takes a future that completes when the task is over, even if its command never started. */
    TaskCommands(CompletableFuture<?> taskGone) {
        this.taskGone = taskGone;
    }

    /** Says that the task's own command has started. */
    void open(NewSession sessions, TaskFolder folder, Path workdir, Map<String, String> environment) {
        surroundings.complete(new Surroundings(sessions, folder, workdir, environment));
    }

    /** Completes when the task's own command has started, or when it is clear that it never will. */
    CompletableFuture<?> ready() {
        return CompletableFuture.anyOf(surroundings, taskGone);
    }

    /**
     * Returns null unless the task's own command is running.
     *
     * @param id a word that no other command of this worker has
     * @param argv empty for a shell
     */
    synchronized @Nullable TaskCommand start(String id, List<String> argv, @Nullable ExecTerminal terminal)
            throws IOException, InterruptedException, CannotStartException {
        if (closed || !surroundings.isDone()) {
            return null;
        }
        Surroundings task = surroundings.join();
        Map<String, String> environment = new HashMap<>(task.environment());
        environment.put(ID_VARIABLE, id);
        String searchPath = environment.getOrDefault("PATH", "/bin:/usr/bin");
        List<String> command = argv.isEmpty() ? List.of(shellOn(searchPath, task.workdir())) : argv;
        TaskProcess.findProgram(command.get(0), task.workdir(), searchPath);
        if (terminal != null) {
            environment.put("TERM", terminal.type());
            environment = TerminalMain.environment(environment, Set.of(TaskEnvironment.SCRATCH, ID_VARIABLE));
            command = TerminalMain.command(terminal, task.folder().root(), command);
        }
        ProcessBuilder builder =
                task.sessions().command(command).directory(task.workdir().toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        TaskCommand started = TaskCommand.start(builder, task.folder().root(), ID_VARIABLE + "=" + id);
        running.removeIf(TaskCommand::isGone);
        running.add(started);
        return started;
    }

    /** Starts no more commands, and kills those that do not exit within {@code patience}. */
    synchronized void close(Duration patience) throws InterruptedException {
        closed = true;
        long deadline = System.nanoTime() + patience.toNanos();
        for (TaskCommand command : running) {
            command.killWithTask(Duration.ofNanos(deadline - System.nanoTime()));
        }
    }

    /** The worker's own SHELL is that of whoever started it, and an image may have no bash. */
    private static String shellOn(String searchPath, Path workdir) {
        try {
            TaskProcess.findProgram("bash", workdir, searchPath);
            return "bash";
        } catch (CannotStartException noBash) {
            return "/bin/sh";
        }
    }
}
