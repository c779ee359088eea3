package io.muster.dispatcher;

import io.muster.api.Text;
import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.http.Handover;
import io.muster.dispatcher.http.RequestDrain;
import io.muster.dispatcher.kafka.EmbeddedBroker;
import io.muster.settings.DataFolder;
import io.muster.vm.ProviderException;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.apache.kafka.common.errors.InterruptException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Starts the embedded broker and the service, and stops them in the opposite order. */
@Singleton
public class Lifecycle implements QuarkusApplication {
    private static final Logger LOG = Logger.getLogger(Lifecycle.class);

    private final RuntimeConfig config = RuntimeConfig.current();
    private final Provider<Dispatcher> dispatcher;
    private final Provider<Handover> handover;
    private final RequestDrain requests;
    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private volatile boolean stopped;
    private final Object interruptLock = new Object();
    private volatile @Nullable Thread waitingForKafka;

    Lifecycle(Provider<Dispatcher> dispatcher, Provider<Handover> handover, RequestDrain requests) {
        this.handover = handover;
        this.requests = requests;
        this.dispatcher = dispatcher;
    }

    @Override
    public int run(String... unused) {
        // A service that has lost a thread would look healthy and do nothing. Exiting lets a standby take over.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            LOG.error("The thread " + thread.getName() + " failed", failure);
            Quarkus.asyncExit(1);
        });
        try {
            start();
        } catch (InterruptedException | InterruptException stoppedMeanwhile) {
            return 0;
        } catch (FatalException | ProviderException e) {
            printError(e);
            return 1;
        }
        Optional.ofNullable(config.launch().exitWith()).ifPresent(Lifecycle::exitWith);
        Quarkus.waitForExit();
        return 0;
    }

    /** This event comes while HTTP is still served, so agents can send their last output and results. */
    void stop(@Observes ShutdownDelayInitiatedEvent unused) {
        stopped = true;
        synchronized (interruptLock) {
            Optional.ofNullable(waitingForKafka).ifPresent(Thread::interrupt);
        }
        closeAll();
    }

    private synchronized void closeAll() {
        while (!started.isEmpty()) {
            try {
                started.pop().close();
            } catch (Exception e) {
                LOG.warnf("Did not stop cleanly: %s", Text.rootCauseMessage(e));
            }
        }
    }

    private synchronized void start() throws InterruptedException {
        if (stopped) {
            return;
        }
        // This is closed last, because agents need HTTP until their workers have stopped.
        started.push(requests::drain);
        DataFolder data = config.dataDirectory().paths();
        Integer kafkaPort = config.kafkaPort();
        if (kafkaPort != null) {
            started.push(EmbeddedBroker.start(
                    data.kafka(),
                    config.launch().kafkaHost(),
                    kafkaPort,
                    () -> Ports.freePort(EmbeddedBroker.HOST, 0, "--kafka-port")));
        }
        if (config.launch().brokerOnly()) {
            config.dataDirectory().writeAtomically(data.bootstrap(), config.bootstrap());
            System.out.println("Kafka is ready at " + config.bootstrap());
            return;
        }
        Dispatcher service = dispatcher.get();
        waitingForKafka = Thread.currentThread();
        try {
            if (stopped) {
                return;
            }
            service.start(started::push, fatal -> {
                printError(fatal);
                Quarkus.asyncExit(1);
            });
            started.push(() -> handover.get().run(config.launch().stopDelay()));
        } finally {
            synchronized (interruptLock) {
                waitingForKafka = null;
                // Kafka's clients restore the interrupt flag, which would break Quarkus's shutdown.
                Thread.interrupted();
            }
        }

        System.out.println("The dashboard is at " + service.dashboardLink());
        System.out.println("Muster is ready at " + config.url() + ", with Kafka at " + config.bootstrap()
                + " and its data in " + data.root());
    }

    static void printError(RuntimeException failure) {
        System.err.println("muster: " + Text.printable(Text.rootCauseMessage(failure)));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Exiting cannot fail.
    private static void exitWith(long pid) {
        ProcessHandle.of(pid)
                .ifPresentOrElse(process -> process.onExit().thenRun(Quarkus::asyncExit), Quarkus::asyncExit);
    }
}
