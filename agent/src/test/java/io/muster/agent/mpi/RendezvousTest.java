package io.muster.agent.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class RendezvousTest {
    @Test
    void onlyThoseWhoKnowTheAttemptsSecretAreAnswered() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 2, InetAddress.getLoopbackAddress())) {
            InetSocketAddress address = (InetSocketAddress) server.getLocalSocketAddress();
            ExecutorService thread = Executors.newSingleThreadExecutor();
            Callable<Rendezvous.Line> head = () -> new Rendezvous(address, "ours").answer(server.accept());

            Future<Rendezvous.Line> toStranger = thread.submit(head);
            assertThatThrownBy(() -> new Rendezvous(address, "theirs").call()).hasMessageContaining("not of this gang");
            assertThatThrownBy(toStranger::get).hasMessageContaining("not of this gang");

            Future<Rendezvous.Line> toPeer = thread.submit(head);
            new Rendezvous(address, "ours").call().out().writeUTF("hello");
            assertThat(toPeer.get().in().readUTF()).isEqualTo("hello");
            thread.shutdown();
        }
    }
}
