package io.muster.agent.mpi;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;

/** Rank 0: waits for the other ranks, runs the job's command, and passes each launcher's command to a rank on its host. */
public final class Head {
    static final int NO_SUCH_HOST = 255;

    private final Rendezvous rendezvous;
    private final Map<String, Queue<Rendezvous.Line>> peersByHost = new ConcurrentHashMap<>();
    private final CountDownLatch absent;

    private Head(Rendezvous rendezvous, int peers) {
        this.rendezvous = rendezvous;
        this.absent = new CountDownLatch(peers);
    }

    /** After the rendezvous come the number of other ranks, and the command. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Head head = new Head(Rendezvous.of(args), Integer.parseInt(args[Rendezvous.ARGUMENTS]));
        ServerSocket server = new ServerSocket();
        server.bind(head.rendezvous.address(), 1000);
        new Thread(() -> head.accept(server)).start();
        head.absent.await();
        // Exiting closes the peers' lines, which tells them that the job is over.
        System.exit(new ProcessBuilder(List.of(args).subList(Rendezvous.ARGUMENTS + 1, args.length))
                .inheritIO()
                .start()
                .waitFor());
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
            Rendezvous.Line line = rendezvous.answer(socket);
            boolean isPeer = line.in().readBoolean();
            Queue<Rendezvous.Line> peers =
                    peersByHost.computeIfAbsent(line.in().readUTF(), host -> new ConcurrentLinkedQueue<>());
            if (isPeer) {
                peers.add(line);
                absent.countDown();
            } else {
                line.out().writeInt(launch(line.in().readUTF(), peers));
                line.close();
            }
        } catch (IOException strangerOrGone) {
            hangUp(socket);
        }
    }

    private static int launch(String command, Queue<Rendezvous.Line> peers) throws IOException {
        Rendezvous.Line peer = peers.poll();
        if (peer == null) {
            return NO_SUCH_HOST;
        }
        peer.out().writeUTF(command);
        int code = peer.in().readInt();
        // The job's command may call mpirun again.
        peers.add(peer);
        return code;
    }

    private static void hangUp(Socket socket) {
        try {
            socket.close();
        } catch (IOException alreadyBroken) {
            // It is closed either way.
        }
    }
}
