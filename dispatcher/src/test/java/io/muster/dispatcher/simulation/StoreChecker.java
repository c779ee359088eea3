package io.muster.dispatcher.simulation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import io.muster.api.Json;
import io.muster.api.event.Event;
import io.muster.api.feature.FeatureLevel;
import io.muster.dispatcher.journal.Journal;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.Snapshot;
import io.muster.dispatcher.state.State;
import io.muster.policies.Scheduler;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;

/** Checks the store's guarantees: what is read is what was committed, and the scheduler agrees with it. */
final class StoreChecker {

    /** How many times a leader stopped in the middle of a cascade, and its successor had to finish it. */
    int resumedCascades;

    boolean cascadeIsHalfDone;

    private final SimulationRun run;
    private final Deque<Event<?>> undelivered = new ArrayDeque<>();

    StoreChecker(SimulationRun run) {
        this.run = run;
    }

    boolean hasDeliveredAll() {
        return undelivered.isEmpty();
    }

    void committed(Journal.Commit commit, State before, State after) {
        undelivered.addAll(commit.events());
        cascadeIsHalfDone = hasUnfinishedCascade(after);
        InvariantChecker.check(
                after.progress().revision() == before.progress().revision() + 1,
                "each commit follows the one before",
                after.progress());
        InvariantChecker.check(
                after.featureLevel() == before.featureLevel() || !run.group.hasOldMember(),
                "the level is not raised while an old release is there",
                after.featureLevel());
        InvariantChecker.check(
                after.featureLevel() > FeatureLevel.FIRST || !cascadeIsHalfDone,
                "an old release finds no cascade half done",
                after.progress());
    }

    void logged(ConsumerRecord<byte[], byte[]> commit) {
        Set<ByteBuffer> keys = new HashSet<>();
        for (Header write : commit.headers().headers("STATE")) {
            InvariantChecker.check(
                    keys.add(ByteBuffer.wrap(write.value())), "a commit has one entry for each key", commit.offset());
        }
    }

    /**
     * A commit ends with the change that takes it past the limit, and a change is never cut in two. The jobs of one request
     * cannot be divided either, nor can the workers of one lease or the costs of one hour.
     */
    void checkSize(Journal.Commit commit, long bytes) {
        long limit = 2 * run.jobLimits.commitBytes();
        if (bytes <= limit
                || run.group.hasOldMember()
                || count(commit, Entry.Job.class) + count(commit, Entry.JobAmended.class) > 0) {
            return;
        }
        long largestEvent = commit.events().stream()
                .mapToLong(event -> Json.write(event).length)
                .reduce(0, Math::max);
        long undivided =
                4 * largestEvent + 1500 * count(commit, Entry.Worker.class) + 1000 * count(commit, Entry.Cost.class);
        InvariantChecker.check(
                bytes <= limit + undivided,
                "every commit is bounded",
                bytes + " bytes in " + commit.entries().size() + " entries");
    }

    private static long count(Journal.Commit commit, Class<? extends Entry> kind) {
        return commit.entries().stream().filter(kind::isInstance).count();
    }

    void delivered(ProducerRecord<byte[], byte[]> record) {
        if (record.topic().equals(run.settings.kafka().eventsTopic())) {
            Event<?> due = undelivered.poll();
            InvariantChecker.check(
                    due != null && new String(record.value(), ISO_8859_1).contains(due.id()),
                    "events are delivered once, and in order",
                    due == null ? "one too many" : due.subject());
        }
    }

    /** Another writer may have committed since the opening began. The opener finds that out at its first commit. */
    void opened(State loaded, State committedBefore) {
        InvariantChecker.check(
                loaded.progress().revision() >= committedBefore.progress().revision(),
                "no commit is lost",
                loaded.progress());
        State committed = run.checker.committedState;
        if (loaded.progress().revision() == committed.progress().revision()) {
            InvariantChecker.check(
                    factsOf(loaded).equals(factsOf(committed)),
                    "the stored state reads back as it was committed",
                    loaded.progress());
            resumedCascades += hasUnfinishedCascade(loaded) ? 1 : 0;
        }
    }

    static void checkAgreement(Scheduler scheduler, State state) {
        InvariantChecker.check(
                scheduler
                                .unfinishedJobs()
                                .allMatch(job -> state.jobs()
                                        .find(job.id())
                                        .map(CommittedJob::record)
                                        .equals(Optional.of(job)))
                        && scheduler.unfinishedJobs().count()
                                == state.jobs().unfinished().count(),
                "the scheduler and the state have the same jobs",
                state.progress());
        InvariantChecker.check(
                scheduler
                                .leasedWorkers()
                                .allMatch(worker ->
                                        state.workers().find(worker.id()).equals(Optional.of(worker)))
                        && scheduler.leasedWorkers().count()
                                == state.workers().leased().size(),
                "the scheduler and the state have the same workers",
                state.progress());
    }

    private static boolean hasUnfinishedCascade(State state) {
        return state.jobs()
                .queued()
                .anyMatch(job -> job.spec().after().stream()
                        .flatMap(id -> state.jobs().find(id).stream())
                        .anyMatch(other -> other.hasFailed()
                                && other.arrival() < job.submission().arrival()));
    }

    /** Lists the entries, and the indexes that a reader builds from them. */
    private static List<Object> factsOf(State state) {
        return List.of(
                Snapshot.of(state).flatMap(List::stream).collect(toSet()),
                state.jobs()
                        .oldestFirst()
                        .map(job -> state.jobs().find(job.id()))
                        .toList(),
                state.workers().leased().stream()
                        .map(worker -> state.jobs().taskOn(worker.id()))
                        .toList());
    }
}
