package io.muster.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.muster.protocol.AgentProtocol;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;

/**
 * Has an agent run one task, so that the JVM loads the classes that a new worker needs. The script
 * {@code install-in-image} builds a class data sharing (CDS) archive of them. It takes the arguments and variables of
 * {@link AgentMain}.
 */
final class CdsWarmup {
    private static final String LENGTH_HEADER = "Content-Length: ";

    private static final String RUN_A_TASK = """
            {"revision": 1, "task": "1.1.0", "assignment": {"job": "a", "attempt": 1, "hosts": ["127.0.0.1"],
             "argv": ["/bin/sh", "-c", "echo x"], "env": {}, "secrets": {"values": {}}, "outputLimit": 4096}}""";

    private CdsWarmup() {}

    public static void main(String[] args) throws IOException, InterruptedException, GeneralSecurityException {
        // The JDK's HTTP server is in a module that a runtime may lack.
        ServerSocket dispatcher = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        Files.writeString(Path.of(args[0], AgentProtocol.SERVER_FILE), "http://127.0.0.1:" + dispatcher.getLocalPort());
        new Thread(() -> serve(dispatcher), "dispatcher").start();
        AgentMain.main(args);
    }

    private static void serve(ServerSocket dispatcher) {
        while (true) {
            try (Socket call = dispatcher.accept()) {
                BufferedReader in = new BufferedReader(new InputStreamReader(call.getInputStream(), ISO_8859_1));
                call.getOutputStream().write(answer(in.readLine(), bodyOf(in)).getBytes(ISO_8859_1));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static String bodyOf(BufferedReader request) throws IOException {
        int length = 0;
        for (String header = request.readLine(); !header.isEmpty(); header = request.readLine()) {
            if (header.startsWith(LENGTH_HEADER)) {
                length = Integer.parseInt(header.substring(LENGTH_HEADER.length()));
            }
        }
        StringBuilder body = new StringBuilder();
        while (body.length() < length) {
            body.append((char) request.read());
        }
        return body.toString();
    }

    /** The agent exits once it has reported the task's result and is told that it is no longer leased. */
    private static String answer(String requestLine, String body) {
        if (requestLine.contains(AgentProtocol.OUTPUT)) {
            return response("204 No Content", "");
        }
        return body.contains("exitCode") ? response("410 Gone", "") : response("200 OK", RUN_A_TASK);
    }

    private static String response(String status, String body) {
        return "HTTP/1.1 " + status + "\r\nConnection: close\r\n" + LENGTH_HEADER + body.length() + "\r\n\r\n" + body;
    }
}
