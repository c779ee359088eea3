package io.muster.agent.mpi;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Writes the shell commands that start each process of Open MPI 5 in its own worker's copy of the job's files.
 *
 * <p>The other MPIs follow {@code PWD}, which names the same link on every host. Open MPI 5 sends the real path of
 * mpirun's folder instead, and that lies in rank 0's copy. A host that shares rank 0's disk would use that copy. Any
 * other host would use its daemon's {@code HOME}.
 */
final class OwnCopy {
    /** Runs in each process before its program. It undoes what {@link #prepareDaemon} has set. */
    static final String ENTER = """
            if [ -n "${MUSTER_FIRST_COPY-}" ]; then
              MUSTER_HERE=$(pwd -P)/
              case $MUSTER_HERE in "$MUSTER_FIRST_COPY"/*) cd "$MUSTER_SCRATCH${MUSTER_HERE#"$MUSTER_FIRST_COPY"}" || exit 126 ;; esac
              if [ "${HOME-}" = "$MUSTER_DAEMON_HOME" ]; then
                unset HOME
                [ -z "$MUSTER_TASK_HOME" ] || export HOME="${MUSTER_TASK_HOME#=}"
              fi
              unset MUSTER_FIRST_COPY MUSTER_DAEMON_HOME MUSTER_TASK_HOME
            fi
            """;

    private static final String PREPARE = """
            export MUSTER_FIRST_COPY=%s MUSTER_DAEMON_HOME="$MUSTER_SCRATCH"/%s MUSTER_TASK_HOME="${HOME+=$HOME}"
            [ -d %s ] || [ ! -d "$MUSTER_DAEMON_HOME" ] || export HOME="$MUSTER_DAEMON_HOME"
            """;

    private OwnCopy() {}

    /**
     * Returns the lines to run before a daemon starts. There are none if mpirun runs outside a copy of the job's files.
     *
     * @param variables those of rank 0's task
     * @param folder the real path of mpirun's working folder
     */
    static String prepareDaemon(Map<String, String> variables, Path folder) throws IOException {
        Path scratch = Path.of(variables.getOrDefault(MpiTask.SCRATCH, "/"));
        Path start = Path.of(variables.getOrDefault("PWD", "/"));
        Path copy = scratch.toRealPath();
        // Only a task with files reaches its scratch folder through a link.
        boolean hasFiles = !start.startsWith(scratch)
                && Files.exists(start)
                && start.toRealPath().startsWith(copy);
        if (!hasFiles || !folder.startsWith(copy)) {
            return "";
        }
        return PREPARE.formatted(
                Shell.quote(copy.toString()),
                Shell.quote(copy.relativize(folder).toString()),
                Shell.quote(folder.toString()));
    }
}
