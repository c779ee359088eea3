package io.muster.agent.mpi;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UTFDataFormatException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;

/** Runs commands on the gang's hosts for rank 0: directly on its own host, and through a {@link Peer} on the others. */
final class Hosts {
    /** The exit code of ssh when it could not run the command. */
    private static final int NOT_RUN = 255;

    /** How long to wait for a peer whose last daemon is still ending. */
    private static final Duration PEER_TIMEOUT = Duration.ofSeconds(5);

    private static final long NO_TIMEOUT = 0;

    private final String localHost;
    private final Map<String, BlockingDeque<Rendezvous.Connection>> idlePeers = new ConcurrentSkipListMap<>();
    private final Map<String, Integer> peerCounts = new ConcurrentHashMap<>();

    Hosts(String localHost) {
        this.localHost = localHost;
    }

    void add(String host, Rendezvous.Connection peer) {
        idlePeers.computeIfAbsent(host, any -> new LinkedBlockingDeque<>()).add(peer);
        peerCounts.merge(host, 1, Integer::sum);
    }

    /** Returns the command's exit code. If it cannot be run, the task's output says why. */
    int run(String host, String command) throws InterruptedException {
        try {
            if (host.equals(localHost) || (!idlePeers.containsKey(host) && isThisMachine(host))) {
                return Shell.run(command);
            }
            if (!idlePeers.containsKey(host)) {
                throw new IOException("it is not a host of this gang");
            }
            return runOnPeer(host, command);
        } catch (UTFDataFormatException e) {
            return reportNotRun(
                    host, "it takes more than 64 KiB, with the variables that the job's command has exported");
        } catch (IOException e) {
            return reportNotRun(host, e.getMessage() == null ? "its worker has gone" : e.getMessage());
        }
    }

    /**
     * Returns the hosts that have a peer but have run nothing. A host that does not answer in time counts as used. No
     * command can be run afterwards.
     */
    List<String> unused() throws InterruptedException {
        Instant deadline = Instant.now().plus(PEER_TIMEOUT);
        List<String> unused = new ArrayList<>();
        for (String host : idlePeers.keySet()) {
            try {
                if (host.equals(localHost) ? Shell.run(DaemonCommands.WAS_USED) == 1 : noPeerWasUsed(host, deadline)) {
                    unused.add(host);
                }
            } catch (IOException busyOrGone) {
                // Its daemon is still running, or the gang is being stopped.
            }
        }
        return unused;
    }

    /** Only the peer that ran a daemon knows of it, and that peer may be the last to become idle. */
    private boolean noPeerWasUsed(String host, Instant deadline) throws IOException, InterruptedException {
        for (int asked = 0; asked < peerCounts.getOrDefault(host, 0); asked++) {
            long millis = Math.max(1, Duration.between(Instant.now(), deadline).toMillis());
            if (call(takeIdlePeer(host, millis), DaemonCommands.WAS_USED, millis) != 1) {
                return false;
            }
        }
        return true;
    }

    private int runOnPeer(String host, String command) throws IOException, InterruptedException {
        Rendezvous.Connection peer = takeIdlePeer(host, PEER_TIMEOUT.toMillis());
        try {
            return call(peer, command, NO_TIMEOUT);
        } finally {
            // The same peer gets the host's next command, which may need the files that this one left.
            requireNonNull(idlePeers.get(host)).addFirst(peer);
        }
    }

    private Rendezvous.Connection takeIdlePeer(String host, long millis) throws IOException, InterruptedException {
        Rendezvous.Connection peer = requireNonNull(idlePeers.get(host)).poll(millis, TimeUnit.MILLISECONDS);
        if (peer == null) {
            throw new IOException("its workers are busy with another mpirun of this job");
        }
        return peer;
    }

    private static int call(Rendezvous.Connection peer, String command, long timeoutMillis) throws IOException {
        peer.socket().setSoTimeout((int) timeoutMillis);
        peer.out().writeUTF(command);
        return peer.in().readInt();
    }

    private static boolean isThisMachine(String host) throws IOException {
        try {
            InetAddress address = InetAddress.getByName(host);
            return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
        } catch (UnknownHostException e) {
            return false;
        }
    }

    private static int reportNotRun(String host, String why) {
        System.err.println("muster: cannot run a command on " + host + ": " + why);
        return NOT_RUN;
    }
}
