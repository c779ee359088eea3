package io.muster.cli.demo;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The program that the sample gang runs. Each rank computes a part of pi, and rank 0 adds up the parts. */
public final class AllReduce {
    private static final int SLICES = 1_000_000;
    private static final long RETRY_MILLIS = 20;

    private AllReduce() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        int rank = Integer.parseInt(System.getenv("RANK"));
        int size = Integer.parseInt(System.getenv("WORLD_SIZE"));
        InetSocketAddress master =
                new InetSocketAddress(System.getenv("MASTER_ADDR"), Integer.parseInt(System.getenv("MASTER_PORT")));
        double part = 0;
        for (int slice = rank; slice < SLICES; slice += size) {
            double x = (slice + 0.5) / SLICES;
            part += 4 / (1 + x * x) / SLICES;
        }
        double sum = rank == 0 ? gather(master, size, part) : contribute(master, part);
        System.out.printf(Locale.ROOT, "my part is %.6f; all %d parts add up to %.6f%n", part, size, sum);
        System.exit(Math.abs(sum - Math.PI) < 1e-6 ? 0 : 1);
    }

    private static double gather(InetSocketAddress address, int size, double ownPart) throws IOException {
        double sum = ownPart;
        List<Socket> peers = new ArrayList<>();
        try (ServerSocket server = new ServerSocket(address.getPort(), size, address.getAddress())) {
            while (peers.size() < size - 1) {
                Socket peer = server.accept();
                peers.add(peer);
                sum += new DataInputStream(peer.getInputStream()).readDouble();
            }
        }
        for (Socket peer : peers) {
            try (DataOutputStream out = new DataOutputStream(peer.getOutputStream())) {
                out.writeDouble(sum);
            }
        }
        return sum;
    }

    private static double contribute(InetSocketAddress master, double part) throws IOException, InterruptedException {
        while (true) {
            try (Socket socket = new Socket(master.getAddress(), master.getPort())) {
                new DataOutputStream(socket.getOutputStream()).writeDouble(part);
                return new DataInputStream(socket.getInputStream()).readDouble();
            } catch (ConnectException rankZeroIsNotListeningYet) {
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }
}
