package io.muster.agent.mpi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

/**
 * The program of an MPI job's rank 0. It waits for every {@link Peer} to connect, and runs the job's command. It
 * forwards each command from a {@link Launcher} to a peer on the host that the launcher names.
 */
public final class Head {
    private static final int MAX_HOSTS_NAMED = 8;
    private static final String ADVICE = "With mpi: true the command runs on rank 0 alone, and must start the other"
            + " processes with the mpirun of Open MPI or MPICH.";

    private final Rendezvous rendezvous;
    private final Hosts hosts;
    private final HostGpus gpus = new HostGpus();
    private final DaemonCommands daemons;
    private final CountDownLatch peersToConnect;
    private volatile boolean launcherCalled;

    private Head(Rendezvous rendezvous, int peers, DaemonCommands daemons) {
        this.rendezvous = rendezvous;
        this.hosts = new Hosts(rendezvous.host());
        this.daemons = daemons;
        this.peersToConnect = new CountDownLatch(peers);
    }

    /**
     * The arguments are the {@link Rendezvous}, the number of peers, the rank variables that the job has set, this
     * worker as {@link HostGpus} describes it, and the command.
     */
    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> rest = List.of(args).subList(Rendezvous.ARGUMENTS, args.length);
        Head head = new Head(
                Rendezvous.of(args),
                Integer.parseInt(rest.get(0)),
                new DaemonCommands(Set.of(rest.get(1).split(","))));
        head.gpus.add(rest.get(2));
        ServerSocket server = new ServerSocket();
        server.bind(head.rendezvous.address(), 1000);
        new Thread(() -> head.accept(server)).start();
        // Exiting closes the peers' connections, which tells them that the job is over.
        System.exit(head.run(rest.subList(3, rest.size())));
    }

    private int run(List<String> command) throws InterruptedException {
        peersToConnect.await();
        try {
            Process process = Shell.start(command, commandVariables());
            MpiProcesses.recordCommand(process.toHandle());
            int code = process.waitFor();
            if (MpiTask.recordsUse(Shell.taskVariables())) {
                warnAboutUnusedHosts(hosts.unused());
            }
            return code;
        } catch (IOException e) {
            System.err.println("muster: " + e.getMessage());
            return 126;
        }
    }

    /** Prints the warning whatever the exit code. The agent copies it from the file to the attempt's message. */
    private void warnAboutUnusedHosts(List<String> unused) {
        if (unused.isEmpty()) {
            return;
        }
        int named = Math.min(unused.size(), MAX_HOSTS_NAMED);
        String warning = "the gang's workers on " + String.join(", ", unused.subList(0, named))
                + (named < unused.size() ? " and " + (unused.size() - named) + " more hosts" : "")
                + " were never used";
        System.err.println(
                "muster: warning: " + warning + ": no MPI process ran there." + (launcherCalled ? "" : " " + ADVICE));
        try {
            Files.writeString(MpiTask.ownFolder().resolve(MpiTask.WARNING_FILE), warning);
        } catch (IOException diskIsFull) {
            // The job has done its work, and must not fail for this.
        }
    }

    private void accept(ServerSocket server) {
        try {
            while (true) {
                Socket socket = server.accept();
                new Thread(() -> serve(socket)).start();
            }
        } catch (IOException e) {
            System.err.println("muster: rank 0 cannot listen for the other ranks: " + e.getMessage());
            System.exit(1);
        }
    }

    private void serve(Socket socket) {
        try {
            Rendezvous.Connection connection = rendezvous.accept(socket);
            boolean isPeer = connection.in().readBoolean();
            String host = connection.in().readUTF();
            if (isPeer) {
                hosts.add(gpus.add(host), connection);
                peersToConnect.countDown();
            } else {
                launcherCalled = true;
                connection.out().writeInt(hosts.run(host, gpus.wrap(host, readLaunch(connection.in()))));
                connection.close();
            }
        } catch (IOException | InterruptedException unauthenticatedOrClosed) {
            Rendezvous.closeQuietly(socket);
        }
    }

    /** A launcher sends its command, and then its working folder, or for MPICH the output of {@code env -0}. */
    private String readLaunch(DataInputStream launcher) throws IOException {
        String command = launcher.readUTF();
        if (!launcher.readBoolean()) {
            return daemons.wrap(command, OwnCopy.prepareDaemon(Shell.taskVariables(), Path.of(launcher.readUTF())));
        }
        Map<String, String> variables = new HashMap<>();
        for (String entry : new String(launcher.readNBytes(launcher.readInt()), UTF_8).split("\0", -1)) {
            int equals = entry.indexOf('=');
            if (equals > 0) {
                variables.put(entry.substring(0, equals), entry.substring(equals + 1));
            }
        }
        return daemons.wrapHydra(command, commandVariables(), variables);
    }

    private Map<String, String> commandVariables() {
        Map<String, String> variables = new HashMap<>(Shell.taskVariables());
        variables.putAll(gpus.variablesOn(rendezvous.host()));
        return variables;
    }
}
