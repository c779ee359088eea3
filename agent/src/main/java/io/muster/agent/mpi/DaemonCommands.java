package io.muster.agent.mpi;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Writes the shell commands that start an MPI daemon on a worker, so that no MPI process sees a wrong rank variable.
 *
 * <p>A process inherits its environment from the daemon on its host, so it gets that worker's scratch folder. But it
 * would also get the worker's rank, which need not be its own. Open MPI starts each process through a script, which
 * corrects the rank. MPICH has no such hook, so its daemon starts without the rank variables.
 *
 * <p>Rank 0 sends all of this as plain shell commands, so a peer of an older release can run them too.
 *
 * @param setByJob the rank variables that the job has set itself, which are left alone
 */
record DaemonCommands(Set<String> setByJob) {
    /** Open MPI looks for this script on each host's PATH. */
    static final String EXEC_SCRIPT = "muster-mpi-exec";

    private static final String RANK = "$OMPI_COMM_WORLD_RANK";
    private static final String SIZE = "$OMPI_COMM_WORLD_SIZE";

    /** Maps each variable that describes a task's rank to its value in an Open MPI process. */
    private static final Map<String, String> RANK_VARIABLES = Map.of(
            "RANK", RANK,
            "MUSTER_RANK", RANK,
            "JOB_COMPLETION_INDEX", RANK,
            "PET_NODE_RANK", RANK,
            "WORLD_SIZE", SIZE,
            "MUSTER_SIZE", SIZE,
            "PET_NNODES", SIZE,
            "LOCAL_RANK", "$OMPI_COMM_WORLD_LOCAL_RANK");

    /** Open MPI does not tell a process the number of its node. */
    private static final String NODE_RANK = "NODE_RANK";

    private static final String TASK_FOLDER = "\"${MUSTER_SCRATCH%/*}\"/";
    private static final String USED_FILE = "mpi-used";

    /** A command that succeeds on a worker where something other than an idle daemon has run. */
    static final String WAS_USED = "test -e " + TASK_FOLDER + USED_FILE;

    private static final String MARK_USED = "true >" + TASK_FOLDER + USED_FILE + "\n";

    private static final Pattern OPEN_MPI_DAEMON = Pattern.compile("\\b(orted|prted)\\b");
    private static final Pattern SHELL_NAME = Pattern.compile("[A-Za-z_]\\w*");
    private static final Set<String> SET_BY_SHELL = Set.of("PWD", "OLDPWD", "SHLVL", "_");

    /**
     * Returns the script through which Open MPI starts each process. The script finds the program as Open MPI does: in
     * the folders of {@code --path}, on PATH, and in the working folder.
     */
    String execScript() {
        String corrections = setByMuster()
                .map(name -> name.equals(NODE_RANK)
                        ? "unset " + name + "\n"
                        : "[ -z \"${%1$s+set}\" ] || %1$s=%2$s\n".formatted(name, RANK_VARIABLES.get(name)))
                .collect(joining());
        return "#!/bin/sh\ntrue >\"${0%/*}\"/" + USED_FILE + "\n" + corrections + OwnCopy.ENTER + """
                MUSTER_PROGRAM=$(PATH=${OMPI_exec_path:+$OMPI_exec_path:}$PATH:.; command -v -- "$1") || exec "$@"
                shift
                exec "$MUSTER_PROGRAM" "$@"
                """;
    }

    /**
     * Wraps a command that Open MPI, or the job itself, has passed to the {@link Launcher}.
     *
     * @param beforeVersion5 lines to run first if the command starts the daemon of Open MPI 5
     */
    String wrap(String command, String beforeVersion5) {
        Matcher daemon = OPEN_MPI_DAEMON.matcher(command);
        if (!daemon.find()) {
            return MARK_USED + command;
        }
        // Open MPI starts a daemon even on a host that gets no process, so the script marks the worker as used.
        String script = TASK_FOLDER + EXEC_SCRIPT;
        String before = daemon.group().equals("prted") ? beforeVersion5 : "";
        return "[ -e %1$s ] || { printf %%s %2$s >%1$s; command -p chmod 700 %1$s; }\n%3$s"
                .formatted(script, Shell.quote(execScript()), before + command);
    }

    /**
     * Wraps the command that starts MPICH's daemon. MPICH's copying of rank 0's variables over the worker's is turned
     * off, so this passes on only the variables that the job's command has changed.
     *
     * @param before the variables that the job's command started with
     * @param now the variables of {@code mpiexec}
     */
    String wrapHydra(String command, Map<String, String> before, Map<String, String> now) {
        StringBuilder script = new StringBuilder(MARK_USED);
        Stream.concat(setByMuster(), before.keySet().stream().filter(name -> !now.containsKey(name)))
                .filter(DaemonCommands::canForward)
                .forEach(name -> script.append("unset ").append(name).append('\n'));
        new TreeMap<>(now).forEach((name, value) -> {
            if (canForward(name) && !value.equals(before.get(name))) {
                script.append("export ")
                        .append(name)
                        .append('=')
                        .append(Shell.quote(value))
                        .append('\n');
            }
        });
        // exec replaces the shell, so the values do not stay visible in the process list.
        return script + "exec " + command;
    }

    /** Returns the rank variables that a job may override. */
    static List<String> overridable() {
        return rankVariableNames()
                .filter(name -> !name.startsWith("MUSTER_") && !name.equals("JOB_COMPLETION_INDEX"))
                .toList();
    }

    private Stream<String> setByMuster() {
        return rankVariableNames().filter(name -> !setByJob.contains(name));
    }

    private static Stream<String> rankVariableNames() {
        return Stream.concat(RANK_VARIABLES.keySet().stream().sorted(), Stream.of(NODE_RANK));
    }

    private static boolean canForward(String name) {
        return SHELL_NAME.matcher(name).matches() && !SET_BY_SHELL.contains(name);
    }
}
