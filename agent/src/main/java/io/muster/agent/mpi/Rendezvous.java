package io.muster.agent.mpi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.agent.Hmac;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.UUID;

/** Where rank 0 listens, and the secret of this attempt, which each side proves that it knows before anything else. */
record Rendezvous(InetSocketAddress address, String secret) {
    /** How many of a program's arguments say where the rendezvous is. */
    static final int ARGUMENTS = 3;

    private static final int HANDSHAKE_MILLIS = 10_000;
    private static final long RETRY_MILLIS = 20;

    /** A connection on which both sides are known. */
    record Line(Socket socket, DataInputStream in, DataOutputStream out) implements Closeable {
        Line(Socket socket) throws IOException {
            this(socket, new DataInputStream(socket.getInputStream()), new DataOutputStream(socket.getOutputStream()));
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }

    static Rendezvous of(String[] args) throws IOException {
        return new Rendezvous(
                new InetSocketAddress(args[0], Integer.parseInt(args[1])), Files.readString(Path.of(args[2])));
    }

    /** Waits for rank 0 to listen; if it never does, the gang is stopped. */
    Line call() throws IOException, InterruptedException {
        while (true) {
            try {
                return greet(new Socket(address.getAddress(), address.getPort()), "caller", "head");
            } catch (ConnectException notYet) {
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    Line answer(Socket socket) throws IOException {
        return greet(socket, "head", "caller");
    }

    /** Each proves itself on the other's nonce, so a proof is of no use to whoever overhears it. */
    private Line greet(Socket socket, String self, String other) throws IOException {
        Line line = new Line(socket);
        socket.setSoTimeout(HANDSHAKE_MILLIS);
        String nonce = UUID.randomUUID().toString();
        line.out().writeUTF(nonce);
        line.out().writeUTF(Hmac.of(secret, self + line.in().readUTF()));
        if (!MessageDigest.isEqual(
                line.in().readUTF().getBytes(UTF_8),
                Hmac.of(secret, other + nonce).getBytes(UTF_8))) {
            throw new IOException("the other side is not of this gang");
        }
        socket.setSoTimeout(0);
        return line;
    }
}
