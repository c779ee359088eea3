package io.muster.dispatcher.loop;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.settings.Settings;
import io.muster.dispatcher.FatalException;
import io.muster.dispatcher.journal.Journal;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.UnavailableException;
import io.muster.policies.Change;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Takes all waiting inputs, decides once, commits, and only then lets anything leave. */
public final class SchedulerLoop {
    private static final Logger LOG = Logger.getLogger(SchedulerLoop.class);
    private static final Duration BEFORE_REOPENING = Duration.ofMillis(500);

    private final Supplier<Term> terms;
    private final Journal journal;
    private final Inbox inbox;
    private final CommittedState committed;
    private final Clock clock;
    private final List<CommitListener> listeners = new ArrayList<>();
    private final Thread thread = new Thread(this::run, "scheduler");
    private Consumer<FatalException> onFatal = fatal -> {};
    private @Nullable Term term;
    private volatile boolean stopping;

    public SchedulerLoop(
            Settings settings,
            Capacity capacity,
            Journal journal,
            LongSupplier outputEnd,
            Inbox inbox,
            CommittedState committed,
            Clock clock) {
        this.terms = () -> new Term(settings, capacity, journal, outputEnd);
        this.journal = journal;
        this.inbox = inbox;
        this.committed = committed;
        this.clock = clock;
    }

    /** Loads the state and makes the first decision before it returns, so that their failure is the caller's. */
    public void start(List<CommitListener> toTell, Consumer<FatalException> whenFatal) throws InterruptedException {
        listeners.addAll(toTell);
        onFatal = whenFatal;
        term = openTerm();
        thread.start();
    }

    public void stop() throws InterruptedException {
        stopping = true;
        inbox.close("the service is stopping");
        thread.interrupt();
        thread.join();
        journal.close();
    }

    private void run() {
        while (!stopping) {
            try {
                if (term == null) {
                    Thread.sleep(BEFORE_REOPENING.toMillis());
                    term = openTerm();
                    LOG.info("Kafka is back, and the state has been read again");
                }
                step(term);
            } catch (InterruptedException e) {
                return;
            } catch (FatalException e) {
                inbox.close(Text.cause(e));
                onFatal.accept(e);
                return;
            } catch (RuntimeException e) {
                logFailure(e);
                term = null;
            }
        }
    }

    private Term openTerm() throws InterruptedException {
        Term opened = terms.get();
        listeners.forEach(listener -> listener.loaded(opened.state()));
        step(opened);
        inbox.open();
        committed.wakeAll();
        return opened;
    }

    private void step(Term current) throws InterruptedException {
        Inbox.Input input = inbox.next(current.wakeAt() - now());
        List<Inbox.Input> taken = new ArrayList<>();
        try {
            Batch batch = current.begin(now());
            while (input != null) {
                taken.add(input);
                input.apply(batch);
                input = batch.isFull() ? null : inbox.next(0);
            }
            List<Change> changes = current.commit(batch);
            committed.publish(current.state(), changes);
            listeners.forEach(listener -> listener.committed(current.state(), changes, batch.rejections()));
            taken.forEach(answered -> answered.committed(current.state()));
        } catch (RuntimeException | InterruptedException e) {
            inbox.close("the service cannot write to Kafka: " + causeOf(e));
            UnavailableException unknown = new UnavailableException(
                    "Kafka did not confirm the commit, so this may or may not have taken effect;"
                            + " it is safe to send again with the same id (" + causeOf(e) + ")");
            taken.forEach(unanswered -> unanswered.failed(unknown));
            throw e;
        }
    }

    private void logFailure(RuntimeException failure) {
        if (!(failure instanceof KafkaException)) {
            LOG.error("A decision failed, and the state will be read again", failure);
        } else if (term != null && !stopping) {
            LOG.warnf(
                    "Cannot write to Kafka; running gangs go on, and new requests are refused until it is back: %s",
                    causeOf(failure));
        }
    }

    /** The client's own words for a broker that is away read as if a topic had been deleted. */
    private static String causeOf(Exception failure) {
        return failure instanceof TimeoutException ? "no broker answered in time" : Text.cause(failure);
    }

    private long now() {
        return Micros.of(clock.instant());
    }
}
