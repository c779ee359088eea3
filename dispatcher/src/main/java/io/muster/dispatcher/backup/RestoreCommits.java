package io.muster.dispatcher.backup;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.muster.api.Micros;
import io.muster.api.backup.BackupHeader;
import io.muster.api.event.UsageRecord;
import io.muster.dispatcher.commit.UsageRecords;
import io.muster.dispatcher.journal.Journal;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.FileRecord;
import io.muster.dispatcher.state.HistoryMark;
import io.muster.dispatcher.state.JobNumberCounter;
import io.muster.dispatcher.state.OidcSubmitters;
import io.muster.dispatcher.state.RemovedJobs;
import io.muster.dispatcher.state.Snapshot;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Bucket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/**
 * The commits that add a backup to the state of the target service. The target has no jobs, but it may have workers,
 * costs and uploads of its own, and it keeps them. The commits carry no events, as the source has announced all this.
 */
final class RestoreCommits {
    /** Other positions are those of webhooks, of the output topic, and of topics on a broker that has no ids. */
    private static final Pattern TOPIC_ID = Pattern.compile("[\\w-]{22}");

    private record BucketKey(long hour, Account account) {
        static BucketKey of(Bucket bucket) {
            return new BucketKey(bucket.hour(), bucket.account());
        }
    }

    private final BackupHeader header;
    private final State backup;
    private final OutputRelocation output;
    private final HistoryMark history;
    private final State target;
    private final Set<BucketKey> unannounced;
    private final Map<BucketKey, Bucket> targetBuckets;

    /** The new numbers of the backup's workers whose ids the target has given to its own. */
    private final Map<String, Long> renumbered = new HashMap<>();

    private long lastWorkerNumber;

    RestoreCommits(
            BackupHeader header,
            InterruptedState interrupted,
            OutputRelocation output,
            HistoryMark history,
            State target) {
        this.history = history;
        this.header = header;
        this.backup = interrupted.state();
        this.output = output;
        this.target = target;
        unannounced = interrupted.changedBuckets().stream().map(BucketKey::of).collect(toSet());
        targetBuckets = target.ledger().buckets().collect(toMap(BucketKey::of, bucket -> bucket));
        lastWorkerNumber = Math.max(
                backup.progress().counters().workers(),
                target.progress().counters().workers());
        Stream.concat(target.workers().leased().stream(), target.workers().goneSince(0).stream())
                .filter(own -> own.number() <= backup.progress().counters().workers())
                .forEach(own -> renumbered.put(own.id(), ++lastWorkerNumber));
    }

    Stream<Journal.Commit> commits() {
        Entry level = new Entry.Level(Math.max(target.featureLevel(), RestoreRules.levelFor(header)));
        Entry numbers =
                JobNumberCounter.afterLoss(Math.max(JobNumberCounter.lastIn(target), JobNumberCounter.lastIn(backup)));
        long forgottenUntil = merge(target.progress(), backup.progress()).forgottenUntil();
        return Stream.concat(
                Stream.of(
                        commitOf(List.of(level, numbers, RestoreRules.markerOf(header))),
                        commitOf(history.changesTo(target, forgottenUntil))),
                Snapshot.of(backup)
                        .map(group -> commitOf(group.stream()
                                .filter(this::isWanted)
                                .map(this::adapt)
                                .toList())));
    }

    /** A consumer of usage keeps the latest record of each key, so it needs only the values that it cannot have seen. */
    private Journal.Commit commitOf(List<Entry> entries) {
        List<UsageRecord> usage = entries.stream()
                .flatMap(entry -> entry instanceof Entry.Cost cost ? Stream.of(cost.bucket()) : Stream.empty())
                .filter(bucket -> bucket.hour() >= 0)
                .filter(bucket ->
                        unannounced.contains(BucketKey.of(bucket)) || targetBuckets.containsKey(BucketKey.of(bucket)))
                .map(bucket -> UsageRecords.of(bucket, header.currency()))
                .toList();
        return new Journal.Commit(entries, List.of(), List.of(), usage);
    }

    private boolean isWanted(Entry entry) {
        if (entry instanceof Entry.Position position) {
            return position.equals(RemovedJobs.PENDING)
                    || ((isTopicId(position.topicId()) || OidcSubmitters.includes(position))
                            && position.next()
                                    > target.position(position.topicId(), position.partition())
                                            .orElse(0L));
        } else if (entry instanceof Entry.File file && file.record() instanceof FileRecord.Folder folder) {
            return target.files()
                    .folder(folder.key())
                    .filter(own -> own.keptUntil() >= folder.keptUntil())
                    .isEmpty();
        }
        // A pool is drained for a cause at one site, and the holds already keep the jobs from starting.
        return !(entry instanceof Entry.Pool || entry instanceof Entry.Level);
    }

    static boolean isTopicId(String name) {
        return TOPIC_ID.matcher(name).matches() && !name.equals(Uuid.ZERO_UUID.toString());
    }

    private Entry adapt(Entry entry) {
        if (entry instanceof Entry.Attempt attempt) {
            Entry.Attempt moved = output.apply(attempt);
            return new Entry.Attempt(moved.arrival(), moved.attempt().withWorkers(this::newIdOf), moved.output());
        } else if (entry instanceof Entry.Worker ofWorker) {
            Long number = renumbered.get(ofWorker.worker().id());
            return number == null ? entry : new Entry.Worker(ofWorker.worker().withNumber(number));
        } else if (entry instanceof Entry.Cost cost) {
            Bucket restored = cost.bucket();
            Bucket own = targetBuckets.get(BucketKey.of(restored));
            return own == null
                    ? entry
                    : new Entry.Cost(new Bucket(
                            own.hour(),
                            own.account(),
                            own.usage().plus(restored.usage()),
                            own.revision() + restored.revision()));
        } else if (entry instanceof Entry.Progress restored) {
            return merge(target.progress(), restored);
        }
        return entry;
    }

    private String newIdOf(String worker) {
        Long number = renumbered.get(worker);
        return number == null ? worker : WorkerRecord.idOf(number);
    }

    /** Only the target has open leases, so it decides how far those are in the ledger and by which labels. */
    private Entry.Progress merge(Entry.Progress own, Entry.Progress restored) {
        return new Entry.Progress(
                Math.max(own.revision(), restored.revision()) + 1,
                new Counters(
                        Math.max(own.counters().jobs(), restored.counters().jobs()),
                        lastWorkerNumber,
                        Math.max(own.counters().time(), Micros.of(header.takenAt()))),
                Math.max(own.forgottenUntil(), restored.forgottenUntil()),
                own.settledUntil(),
                own.costLabels());
    }
}
