package io.muster.agent.mpi;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.muster.api.HiddenVariables;
import io.muster.protocol.Assignment;
import io.muster.protocol.process.JvmCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The command that a task of an MPI job runs instead of the job's own: {@link Head} on rank 0, and {@link Peer} on the
 * others.
 *
 * @param variables defaults for the task's environment
 */
public record MpiTask(List<String> argv, Map<String, String> variables) {
    static final String LAUNCHER = "muster-mpi-launcher";

    /** The agent finds a task's processes by this variable. */
    static final String SCRATCH = "MUSTER_SCRATCH";

    static final String WARNING_FILE = "mpi-warning";

    private static final String AUTOFORK = "HYDRA_LAUNCHER_AUTOFORK";
    private static final Map<String, String> EXEC_AGENT =
            parameter("orte_fork_agent", "odls_base_exec_agent", DaemonCommands.EXEC_SCRIPT);

    /**
     * Writes the secret, the launcher scripts and MPICH's form of the hostfile into the folder. The folder must then be
     * on the task's PATH, because Open MPI's daemons look up Muster's scripts by name on every host.
     */
    public static MpiTask prepare(
            Assignment task, List<String> argv, List<String> gpus, String secret, int port, Path folder, Path hostfile)
            throws IOException {
        Path secretFile = Shell.write(folder.resolve("mpi-secret"), secret);
        List<String> rendezvous = List.of(task.hosts().get(0), Integer.toString(port), secretFile.toString());
        Path launcher = Shell.write(folder.resolve(LAUNCHER), launcherScript(rendezvous));
        boolean choosesGpus =
                task.env().containsKey(HostGpus.VISIBLE) || task.unset().contains(HostGpus.VISIBLE);
        // A job without resources may have an older agent on rank 0.
        boolean poolsGpus = task.allocationOrNone().isRequest() && !choosesGpus;
        String worker = HostGpus.describe(task.hosts().get(task.rank()), poolsGpus ? gpus : List.of());
        if (task.rank() > 0) {
            return new MpiTask(javaCommand(Peer.class, rendezvous, List.of(worker)), Map.of());
        }
        Set<String> setByJob = DaemonCommands.overridable().stream()
                .filter(name ->
                        task.env().containsKey(name) || task.secrets().values().containsKey(name))
                .collect(toSet());
        Shell.write(folder.resolve(DaemonCommands.EXEC_SCRIPT), new DaemonCommands(setByJob).execScript());
        List<String> arguments =
                new ArrayList<>(List.of(Integer.toString(task.hosts().size() - 1), String.join(",", setByJob), worker));
        arguments.addAll(argv);

        Map<String, String> variables = new HashMap<>(Map.of("SHELL", "/bin/sh"));
        variables.putAll(forOpenMpi(hostfile));
        variables.putAll(forMpich(folder, hostfile, launcher));
        return new MpiTask(javaCommand(Head.class, rendezvous, arguments), variables);
    }

    /**
     * Returns the environment for {@link #argv}. The task's variables are hidden from that JVM, which restores them for
     * its children.
     */
    public Map<String, String> environment(Map<String, String> taskVariables) {
        Map<String, String> visible = new HashMap<>(taskVariables);
        // A JVM looks for a program on its own PATH.
        visible.keySet().retainAll(Set.of("PATH", SCRATCH));
        visible.putAll(JvmCommand.locale());
        return HiddenVariables.hide(taskVariables, visible);
    }

    /** Returns the warning about unused workers that rank 0 left in its task's folder, if any. */
    public static @Nullable String warningIn(Path folder) throws IOException {
        Path file = folder.resolve(WARNING_FILE);
        return Files.exists(file) ? Files.readString(file) : null;
    }

    /** Returns the folder of the task that this JVM is part of. */
    static Path ownFolder() {
        return requireNonNull(Path.of(requireNonNull(System.getenv(SCRATCH))).getParent());
    }

    /** Returns false if the job has overridden a variable that Muster needs to record where MPI processes ran. */
    static boolean recordsUse(Map<String, String> taskVariables) {
        return taskVariables.entrySet().containsAll(EXEC_AGENT.entrySet()) && "0".equals(taskVariables.get(AUTOFORK));
    }

    private static Map<String, String> forOpenMpi(Path hostfile) {
        Map<String, String> variables = new HashMap<>(EXEC_AGENT);
        variables.putAll(parameter("plm_rsh_agent", "plm_ssh_agent", LAUNCHER));
        variables.putAll(parameter("plm_rsh_no_tree_spawn", "plm_ssh_no_tree_spawn", "1"));
        variables.putAll(parameter("orte_default_hostfile", "prte_default_hostfile", hostfile.toString()));
        // A daemon that detaches and then fails leaves mpirun waiting for ever.
        variables.putAll(parameter("orte_leave_session_attached", "prte_leave_session_attached", "1"));
        // A daemon that starts processes from several threads sometimes misses an exit, or fails to find a program.
        variables.putAll(parameter("odls_base_max_threads", "odls_base_max_threads", "0"));
        // Pods that share a node would all bind to its first core.
        variables.putAll(parameter("hwloc_base_binding_policy", "hwloc_default_binding_policy", "none"));
        // By default, version 5 puts every process on the first host under --oversubscribe. This spreads them, but
        // overrides that flag, so it must allow oversubscribing itself.
        variables.put("PRTE_MCA_rmaps_default_mapping_policy", "slot:oversubscribe");
        return variables;
    }

    /** Sets one Open MPI parameter under its names in both versions 4 and 5. */
    private static Map<String, String> parameter(String nameInVersion4, String nameInVersion5, String value) {
        return Map.of("OMPI_MCA_" + nameInVersion4, value, "PRTE_MCA_" + nameInVersion5, value);
    }

    private static Map<String, String> forMpich(Path folder, Path hostfile, Path launcher) throws IOException {
        Path hydraHosts = Files.writeString(
                folder.resolve("hydra-hosts"), Files.readString(hostfile).replace(" slots=", ":"));
        Path hydraLauncher = Shell.write(
                folder.resolve("hydra-launcher"),
                "#!/bin/sh\ncommand -p env -0 | %s %s \"$@\"\n"
                        .formatted(Shell.quote(launcher.toString()), Launcher.HYDRA));
        return Map.of(
                "HYDRA_LAUNCHER",
                "ssh",
                "HYDRA_LAUNCHER_EXEC",
                hydraLauncher.toString(),
                "HYDRA_HOST_FILE",
                hydraHosts.toString(),
                // With these two settings, DaemonCommands decides the variables of every process, on rank 0's host too.
                AUTOFORK,
                "0",
                "HYDRA_ENV",
                "none");
    }

    /** mpirun starts the launcher with the job's variables, which its JVM must not see. */
    private static String launcherScript(List<String> rendezvous) {
        List<String> words = new ArrayList<>();
        JvmCommand.locale().forEach((name, value) -> words.add(name + "=" + value));
        words.addAll(javaCommand(Launcher.class, rendezvous, List.of()));
        return "#!/bin/sh\nPATH=/usr/bin:/bin\nexec env -i %1$s=\"$%1$s\" %2$s \"$@\"\n"
                .formatted(SCRATCH, Shell.quote(words));
    }

    private static List<String> javaCommand(Class<?> main, List<String> rendezvous, List<String> arguments) {
        return Stream.of(JvmCommand.forMainClass(main, "-Xmx16m"), rendezvous, arguments)
                .flatMap(List::stream)
                .toList();
    }
}
