package io.muster.dispatcher;

import io.muster.api.Text;
import io.muster.dispatcher.failure.FatalException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Checks the ports before anything starts, so that a conflict gives one clear message. */
final class Ports {
    private Ports() {}

    /** Returns the port if it is free. Port 0 asks for any free port. */
    static int freePort(String host, int port, String flag) {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(new InetSocketAddress(host, port));
            if (port == 0) {
                keepFromOthers(probe);
            }
            return probe.getLocalPort();
        } catch (IOException e) {
            throw new FatalException(
                    Text.rootCauseMessage(e).contains("in use")
                            ? "port " + port + " is already in use on " + host + "; choose another with " + flag
                            : "cannot listen on " + host + ":" + port + ": " + Text.rootCauseMessage(e));
        }
    }

    /**
     * Leaves the port in TIME_WAIT. For a minute the kernel then gives it to nobody who asks for any port, while a server
     * that names it can still bind it.
     */
    private static void keepFromOthers(ServerSocket probe) throws IOException {
        InetAddress bound = probe.getInetAddress();
        try (Socket client = new Socket()) {
            client.connect(new InetSocketAddress(
                    bound.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bound, probe.getLocalPort()));
            probe.accept().close();
        }
    }
}
