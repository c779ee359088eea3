package io.muster.dispatcher.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.muster.dispatcher.state.State;
import io.muster.dispatcher.stored.EntryFormat;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Stores the state in Kafka, with the events, rejections and usage records of each commit. Only the scheduler thread
 * uses it. A commit takes one of two paths: one record in the {@link CommitLog} whose writes are delivered to their
 * topics later, or one transaction that writes them at once. The protocol has six invariants.
 *
 * <p><b>1. Only one writer can commit.</b> The election may briefly name two leaders, so opening fences both paths. It
 * takes over the transactional id, and it appends a fence record to the log. An older writer's next record then lands
 * at another offset than its key names, which makes it void, and its transactions fail. Opening ends with a
 * transaction, so two writers cannot each hold one path.
 *
 * <p><b>2. A commit is atomic.</b> It is one record or one transaction, and readers see only committed transactions.
 *
 * <p><b>3. A commit that has returned is durable.</b> Every write needs all in-sync replicas. A transaction is
 * committed only after each of its records is acknowledged, because the Kafka client can otherwise let the commit
 * overtake them.
 *
 * <p><b>4. Each commit reaches its topics once, in order.</b> A transaction carries all earlier undelivered commits,
 * and stores the log position that it has reached. A new leader delivers the records between that position and its own
 * fence before it commits anything.
 *
 * <p><b>5. A writer that has failed writes no more.</b> Its last commit may or may not exist, so the journal refuses to
 * write until it has been opened again, which reads the outcome from Kafka.
 *
 * <p><b>6. A known loss is never ignored.</b> Topic ids, offsets and consecutive revisions reveal a deleted or
 * truncated topic. If this process still has what was lost, it writes that again. Otherwise it stops the service,
 * unless the {@link RecoveryOptions} accept the loss.
 */
public final class KafkaJournal implements Journal {

    private static final Logger LOG = Logger.getLogger(KafkaJournal.class);

    /** This is the longest transaction that a broker allows by default. */
    private static final Duration IMPORT_TIMEOUT = Duration.ofMinutes(15);

    private final JournalBroker broker;
    private final StateReader reader;
    private final byte[] owner = UUID.randomUUID().toString().getBytes(UTF_8);
    private RecoveryOptions recovery;
    private Consumer<Duration> onDelivery = lag -> {};

    /** The writer of this process's latest term. It is null once this process has followed another leader. */
    private @Nullable JournalWriter writer;

    /** False during a write and after a failed one, when the writer's memory may differ from what Kafka has. */
    private boolean writable;

    /** Whether this process has begun to rewrite the state since it last opened the journal. */
    private boolean rewriting;

    /** Whether this process has ever seen a state in the store. */
    private boolean wasInUse;

    /** The highest revision that this process knows to have been committed. */
    private long knownRevision;

    public KafkaJournal(JournalBroker broker, RecoveryOptions recovery) {
        this.broker = broker;
        this.reader = new StateReader(broker);
        this.recovery = recovery;
    }

    @Override
    public void onDelivery(Consumer<Duration> lag) {
        onDelivery = lag;
    }

    @Override
    public State follow() {
        closeWriter();
        writer = null;
        if (!reader.hasCaughtUpWithin(Duration.ofSeconds(1))) {
            wasInUse |= reader.readToEnd(IsolationLevel.READ_COMMITTED).commitLogPosition() != null;
            knownRevision = Math.max(knownRevision, reader.state().progress().revision());
            recovery.check(reader.unreadable());
        }
        return reader.state();
    }

    @Override
    public void restoreIfLost(State last, boolean ledThroughout) {
        knownRevision = Math.max(knownRevision, last.progress().revision());
        closeWriter();
        broker.recreateTopics();
        broker.closeReaders();
        if (writer == null || !writer.hasLostState()) {
            return;
        }
        try (JournalWriter restoring = new JournalWriter(broker, owner, onDelivery, Map.of())) {
            restoring.initTransactions();
            restoring.log().fence();
            if (wasLastLeader(writer, restoring.log())) {
                rewriting = true;
                restoring.rewrite(last, writer.delivered());
                LOG.warnf(
                        "%s had lost its records, and has been written again from memory",
                        broker.settings().stateTopic());
                // With both topics gone, nothing in Kafka shows whether this state was the latest. It is saved, but it
                // opens only if the operator accepts a possible loss.
                if (!ledThroughout && !isSameLog(writer, restoring.log())) {
                    writer = null;
                }
            }
        }
    }

    @Override
    public boolean holdsLostRecords() {
        try {
            return writer != null && writer.hasLostATopic();
        } catch (KafkaException e) {
            return e instanceof UnknownTopicOrPartitionException;
        }
    }

    @Override
    public State open() {
        return open(Map.of());
    }

    @Override
    public void importState(Function<State, Stream<Commit>> commits) {
        String timeout = broker.settings()
                .properties()
                .getOrDefault(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, Long.toString(IMPORT_TIMEOUT.toMillis()));
        State stored = open(Map.of(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, timeout));
        beginWrite().deliverInSlices(commits.apply(stored).map(Write::of));
    }

    private State open(Map<String, Object> producerConfig) {
        closeWriter();
        JournalWriter newWriter = new JournalWriter(broker, owner, onDelivery, producerConfig);
        try {
            State opened = takeOver(newWriter);
            // A dispatcher that started just after both topics were deleted will have treated them as a new
            // installation.
            if (opened.progress().revision() < knownRevision) {
                recovery.checkLoss("the state topic " + broker.settings().stateTopic() + " lacks commit "
                        + knownRevision + ", so jobs and costs are lost");
            }
            knownRevision = opened.progress().revision();
            writer = newWriter;
            rewriting = false;
            wasInUse = true;
            recovery = recovery.afterFirstOpening();
            reader.reset();
            writable = true;
            return opened;
        } finally {
            if (!writable) {
                newWriter.close();
            }
        }
    }

    @Override
    public long commit(Commit commit) {
        long bytes = beginWrite().commit(commit);
        writable = true;
        return bytes;
    }

    @Override
    public long deliverIfDue() {
        long wait = beginWrite().deliverIfDue();
        writable = true;
        return wait;
    }

    @Override
    public void close() {
        try {
            if (writable) {
                beginWrite().flush();
            }
        } catch (KafkaException e) {
            LOG.debug("The next leader delivers the last events", e);
        } finally {
            closeWriter();
            reader.reset();
        }
    }

    /**
     * This dispatcher's state is stale if another has led since. A recreated log cannot show that, so then nobody is
     * assumed to have led only if the stored state has no log position.
     */
    private boolean wasLastLeader(JournalWriter last, CommitLog log) {
        return !log.hasOtherWriterSince(last.delivered())
                && (isSameLog(last, log) || rewriting || readAll().commitLogPosition() == null);
    }

    private static boolean isSameLog(JournalWriter last, CommitLog log) {
        return log.position().topicId().equals(last.delivered().topicId());
    }

    /** Fences every earlier writer, delivers what it left undelivered, and returns the resulting state. */
    private State takeOver(JournalWriter newWriter) {
        newWriter.initTransactions();
        Optional<String> truncation = newWriter.log().detectTruncation(readAll());
        if (truncation.isPresent() && undeliveredInMemory(reader.state()).isEmpty()) {
            recovery.checkLoss(truncation.get());
        }
        newWriter.log().fence();
        State stored = readAll();
        recovery.check(reader.unreadable());
        newWriter.expectState(reader.topicId(), reader.nextOffset());
        List<Write> undelivered = undeliveredTo(stored, newWriter.log(), truncation);
        // This runs even with nothing to deliver, because it fails if another writer has taken the transactional id.
        newWriter.deliver(undelivered.stream());
        if (!undelivered.isEmpty() || !reader.unreadable().isEmpty()) {
            readAll();
        }
        return reader.unreadable().isEmpty() ? reader.state() : setAside(newWriter);
    }

    private List<Write> undeliveredTo(State stored, CommitLog log, Optional<String> truncation) {
        // Falling back to an earlier position would apply old commits over newer ones.
        boolean positionIsLost =
                reader.unreadable().stream().anyMatch(record -> record.key().equals(EntryFormat.DELIVERED));
        CommitLog.Undelivered found;
        if (truncation.isPresent()) {
            found = CommitLog.Undelivered.lost(truncation.get());
        } else if (positionIsLost) {
            found = CommitLog.Undelivered.lost("the stored position in the commit log cannot be read");
        } else {
            found = log.undeliveredTo(stored, wasInUse);
        }
        String loss = found.loss();
        if (loss == null) {
            return found.writes();
        }
        Optional<List<Write>> inMemory = undeliveredInMemory(stored);
        if (inMemory.isPresent()) {
            LOG.warnf(
                    "%s had lost records, but this dispatcher still had them",
                    broker.settings().commitsTopic());
            return inMemory.get();
        }
        recovery.checkLoss(loss);
        LOG.errorf("Going on as --accept-data-loss allows: %s", loss);
        StateRepair repair = new StateRepair(stored);
        // If the whole state is lost, the length of the log is the best guess at its revision.
        repair.skipNumbers(log.position().next());
        return repair.writes();
    }

    private Optional<List<Write>> undeliveredInMemory(State stored) {
        return writer == null ? Optional.empty() : writer.undeliveredTo(stored);
    }

    private State setAside(JournalWriter newWriter) {
        recovery.check(reader.unreadable());
        StateRepair repair = new StateRepair(reader.state());
        for (UnreadableRecord record : reader.unreadable()) {
            recovery.saveCopy().accept(record);
            repair.setAside(record);
        }
        newWriter.deliver(repair.writes().stream());
        return readAll();
    }

    /**
     * Reads to the high watermark, because the last stable offset may lie before a transaction whose markers are being
     * written. The isolation level chooses only that end offset. Uncommitted records are never returned.
     */
    private State readAll() {
        return reader.readToEnd(IsolationLevel.READ_UNCOMMITTED);
    }

    private JournalWriter beginWrite() {
        if (!writable) {
            throw new IllegalStateException("the journal must be opened first");
        }
        writable = false;
        return requireNonNull(writer);
    }

    private void closeWriter() {
        writable = false;
        if (writer != null) {
            writer.close();
        }
    }
}
