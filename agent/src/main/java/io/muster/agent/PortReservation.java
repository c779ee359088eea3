package io.muster.agent;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Keeps a port free for {@code MASTER_PORT}.
 *
 * <p>The ports lie below those that outgoing connections use. Each has a twin that stays bound while a gang has the
 * port, so that no other agent on this host picks it before rank 0 has started to listen.
 */
final class PortReservation {
    private static final int LOWEST = 20_000;
    private static final int RANGE = 5000;

    private Socket port = new Socket();
    private Socket twin = new Socket();
    private int number;

    PortReservation() {
        renew();
    }

    synchronized int number() {
        return number;
    }

    synchronized void handOver() {
        close(port);
    }

    /** Takes another port: connections to the old one may linger. */
    synchronized void renew() {
        int start = ThreadLocalRandom.current().nextInt(RANGE);
        for (int i = 0; i < RANGE; i++) {
            int candidate = LOWEST + (start + i) % RANGE;
            Socket newPort = new Socket();
            Socket newTwin = new Socket();
            if (bind(newTwin, candidate + RANGE) && bind(newPort, candidate)) {
                close(port);
                close(twin);
                port = newPort;
                twin = newTwin;
                number = candidate;
                return;
            }
            close(newPort);
            close(newTwin);
        }
        throw new IllegalStateException("no port from " + LOWEST + " to " + (LOWEST + RANGE - 1) + " is free");
    }

    private static boolean bind(Socket socket, int number) {
        try {
            socket.setReuseAddress(false);
            socket.bind(new InetSocketAddress(number));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
