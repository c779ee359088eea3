package io.muster.dispatcher.backup;

import static io.muster.dispatcher.backup.RestoreFixture.backUp;
import static io.muster.dispatcher.backup.RestoreFixture.costOf;
import static io.muster.dispatcher.backup.RestoreFixture.costsOf;
import static io.muster.dispatcher.backup.RestoreFixture.itemsOf;
import static io.muster.dispatcher.backup.RestoreFixture.job;
import static io.muster.dispatcher.backup.RestoreFixture.release;
import static io.muster.dispatcher.backup.RestoreFixture.restore;
import static io.muster.dispatcher.backup.RestoreFixture.submit;
import static io.muster.dispatcher.backup.RestoreFixture.succeed;
import static io.muster.dispatcher.backup.RestoreFixture.usageIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.backup.BackupItem;
import io.muster.api.event.Event;
import io.muster.api.event.UsageRecord;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.files.Digests;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobState;
import io.muster.dispatcher.admission.JobLimits;
import io.muster.dispatcher.journal.MemoryJournal;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.dispatcher.state.Entry;
import io.muster.policies.facts.ElementState;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Usage;
import io.muster.protocol.TaskResult;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RestoreTest {
    private static final String POOL = "pools: {default: {maxWorkers: 6, idleTimeout: 30m, minimumBilled: 0}}\n";
    private static final String SETTINGS = POOL + "costLabels: [project]\n";
    private static final long DAY = 24 * Micros.HOUR;

    private final SchedulerHarness source = new SchedulerHarness(SETTINGS, 1);
    private final SchedulerHarness target = new SchedulerHarness(SETTINGS, 2);

    static LongStream seeds() {
        return LongStream.range(0, 25);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void costsAndJobsAreThoseAtTheMomentOfTheBackup(long seed) throws IOException {
        SchedulerHarness busy = randomlyBusy(seed);
        target.now = busy.now + DAY;

        assertThat(restore(backUp(busy), target)).isEmpty();

        for (long from : List.of(0L, busy.now - 7 * Micros.HOUR / 2)) {
            assertThat(costsOf(target, from)).isEqualTo(costsOf(busy, from)).isNotEmpty();
        }
        assertThat(target.state().jobs().all())
                .hasSameSizeAs(busy.state().jobs().all());
        busy.state().jobs().oldestFirst().forEach(before -> {
            JobRecord after = job(target, before.id());
            if (before.state().isFinal()) {
                assertThat(after).isEqualTo(before);
            } else {
                assertThat(after.state()).isEqualTo(JobState.QUEUED);
                assertThat(after.spec().hold()).isTrue();
                assertThat(after.attempts()).hasSameSizeAs(before.attempts());
            }
        });
        assertThat(target.state().workers().leased()).isEmpty();
        assertThat(target.journal.events).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aTargetKeepsItsOwnWorkersAndCostsAndUsageIsSentOnce(long seed) throws IOException {
        SchedulerHarness busy = randomlyBusy(seed);
        SchedulerHarness warm = new SchedulerHarness(SETTINGS.replace("maxWorkers", "minWorkers: 2, maxWorkers"), 3);
        warm.connectWorkers();
        warm.now = busy.now;
        warm.step(batch -> {});
        long from = SchedulerHarness.START + Micros.SECOND;
        Map<Account, Usage> expected = new HashMap<>(costsOf(warm, from));
        costsOf(busy, from).forEach((account, usage) -> expected.merge(account, usage, Usage::plus));

        restore(backUp(busy), warm);

        assertThat(costsOf(warm, from)).isEqualTo(expected);
        assertThat(warm.state().workers().leased()).extracting("id").containsExactly("w-1", "w-2");
        assertThat(warm.state().jobs().oldestFirst().flatMap(job -> job.attempts().stream()))
                .flatMap(attempt -> attempt.placements())
                .allMatch(placement -> warm.state()
                        .workers()
                        .find(placement.worker())
                        .orElseThrow()
                        .hasGone());
        assertThat(latestOf(busy.journal, warm.journal)).isEqualTo(usageIn(warm));
        assertThat(warm.journal.usage).doesNotHaveDuplicates();
    }

    @Test
    void onlyTheHoursThatTheRestoreClosesAreSentAgain() throws IOException {
        submit(source, "id: long");
        source.now += 5 * Micros.HOUR;
        source.step(batch -> {});

        restore(backUp(source), target);

        assertThat(target.journal.usage)
                .extracting(UsageRecord::hour)
                .hasSize(2)
                .containsOnly(Micros.toInstant(source.now - source.now % Micros.HOUR));
        assertThat(latestOf(source.journal, target.journal)).isEqualTo(usageIn(target));
    }

    @Test
    void aReleaseRunsAnInterruptedJobEvenAfterItsLastAttemptAndThenItsDependant() throws IOException {
        submit(source, "id: once, maxAttempts: 1");
        submit(source, "id: next, after: [once]");
        submit(source, "id: mine, hold: true");

        restore(backUp(source), target);

        assertThat(job(target, "once").lastAttempt().outcome().reason()).isEqualTo(Outcome.Reason.WORKER_LOST);
        assertThat(job(target, "next").submission().changes())
                .extracting(JobChange::user)
                .containsExactly("restore");
        assertThat(job(target, "mine").submission().changes()).isEmpty();
        release(target, "next");
        release(target, "once");
        assertThat(job(target, "once").lastAttempt().number()).isEqualTo(2);
        assertThat(job(target, "once").lastAttempt().placements().get(0).worker())
                .isEqualTo("w-2");
        assertThat(job(target, "next").attempts()).isEmpty();
        succeed(target, "once");
        assertThat(job(target, "next").state()).isEqualTo(JobState.RUNNING);
        submit(target, "id: new");
        assertThat(job(target, "new").submission().arrival()).isEqualTo(4);
    }

    @Test
    void anArrayKeepsWhatEndedAndStartsNothingUntilItIsReleased() throws IOException {
        target.restartWith("pools: {default: {policy: backfill}}");
        submit(source, "id: sweep, array: 0-99%3");
        succeed(source, "sweep_0");
        source.step(batch -> List.of("sweep_1", "sweep_2").forEach(id -> batch.cancel(batch.get(id), "ada")));
        source.now += Micros.HOUR;
        assertThat(Stream.of("sweep_1", "sweep_2", "sweep_3"))
                .allMatch(id -> job(source, id).state() == JobState.RUNNING);

        restore(backUp(source), target);
        target.connectWorkers();

        assertThat(target.state().workers().leased()).isEmpty();
        assertThat(target.state().jobs().array(job(target, "sweep"))).hasValueSatisfying(array -> {
            assertThat(array.progress().count(ElementState.SUCCEEDED)).isEqualTo(1);
            assertThat(array.progress().count(ElementState.CANCELLED)).isEqualTo(2);
            assertThat(array.progress().count(ElementState.FAILED)).isZero();
        });
        assertThat(costOf(target, "sweep", source.now)).isPositive().isEqualTo(costOf(source, "sweep", source.now));
        release(target, "sweep");
        assertThat(target.state().jobs().started())
                .extracting(
                        element -> element.id() + "/" + element.lastAttempt().number())
                .containsExactly("sweep_3/2", "sweep_4/1", "sweep_5/1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anElementAndItsCopyAreBothBilledAndAWinnerStands(boolean copyHasWon) throws IOException {
        Stream.of(source, target)
                .forEach(each -> each.restartWith("pools: {default: {policy: backfill, idleTimeout: 1h}}"));
        submit(source, "id: sweep, array: 0-2, speculate: 100%");
        succeed(source, "sweep_0");
        succeed(source, "sweep_1");
        source.now += Micros.SECOND;
        source.step(batch -> {});
        source.now += Micros.SECOND;
        if (copyHasWon) {
            source.step(batch -> batch.updateScheduler(
                    scheduler -> scheduler.taskEnded("sweep_2", 2, 0, TaskResult.exited(0, source.now))));
        }

        restore(backUp(source), target);

        assertThat(job(target, "sweep_2").attempts()).hasSize(2).allMatch(attempt -> attempt.hasEnded());
        assertThat(job(target, "sweep_2").state()).isEqualTo(copyHasWon ? JobState.SUCCEEDED : JobState.QUEUED);
        assertThat(costOf(target, "sweep", source.now)).isPositive().isEqualTo(costOf(source, "sweep", source.now));
    }

    @Test
    void aJobThatWasBeingCancelledEndsAndCancelsItsDependant() throws IOException {
        submit(source, "id: first");
        submit(source, "id: second, after: [first]");
        source.step(batch -> batch.cancel(batch.get("first"), "ada"));

        restore(backUp(source), target);

        assertThat(job(target, "first").state()).isEqualTo(JobState.CANCELLED);
        assertThat(job(target, "second").state()).isEqualTo(JobState.CANCELLED);
        assertThat(target.journal.events).extracting(Event::subject).containsExactly("second");
    }

    @Test
    void onlyThePositionsOfTopicsWithAnIdAreKeptAndNoneGoesBack() throws IOException {
        String topic = Uuid.randomUuid().toString();
        submit(source, "id: any");
        source.step(batch -> {
            Stream.of(topic, "by.name", "output:" + topic, "webhook:q:chat")
                    .forEach(name -> batch.add(new Entry.Position(name, 0, 7)));
            batch.add(new Entry.Position(topic, 1, 7));
            batch.setDrained("default", true);
        });
        target.step(batch -> batch.add(new Entry.Position(topic, 1, 9)));

        assertThat(restore(backUp(source), target)).singleElement().asString().contains("no topic ids");

        assertThat(target.state().positions())
                .hasSize(4)
                .containsEntry("jobs:numbers/0", 10_000_000L)
                .containsEntry(topic + "/0", 7L)
                .containsEntry(topic + "/1", 9L);
        assertThat(target.state().drainsAndBudgets().drainedPools()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {currency: CHF, pools: {default: {}}} | but the service's currency is CHF
            pools: {other: {}}                    | pools or routes that the service lacks: default
            pools: {default: {policy: afcfs}}     | in the backup, job urgent still waits
            """)
    void settingsThatDoNotSuitAreRefusedWithNothingChanged(String settings, String cause) throws IOException {
        submit(source.restartWith("pools: {default: {policy: backfill}}"), "id: urgent, deadline: 1d");
        assertRefused(backUp(source), target.restartWith(settings), cause);
    }

    @Test
    void aServiceThatHasOrHadJobsOrRunsAnOlderReleaseIsRefused() throws IOException {
        assertRefused(backUp(source), target, "nothing to restore");
        submit(source, "id: any");
        byte[] file = backUp(source);
        target.oldestLevel = FeatureLevel.FIRST;
        assertRefused(file, target, "runs an older release");
        target.oldestLevel = FeatureLevel.SUPPORTED;
        submit(target, "id: own");
        assertRefused(file, target, "has jobs or has had some");
        succeed(target, "own");
        target.now += 8 * DAY;
        target.step(batch -> {});
        assertThat(target.state().jobs().all()).isEmpty();
        assertRefused(file, target, "has jobs or has had some");
    }

    @Test
    void jobsThatTheHeapCannotHoldAreRefusedAsTheyAreRead() throws IOException {
        submit(source, "id: any");
        StagedState staged = new StagedState(new JobLimits(target.settings.limits(), 100));

        assertThatThrownBy(() -> itemsOf(backUp(source)).forEach(item -> staged.add((BackupItem.StateRecord) item)))
                .hasMessageContaining("do not fit in the service's heap");
    }

    @Test
    void whatTheTargetWillLackOrForgetIsSaid() throws IOException {
        submit(source, "id: old");
        succeed(source, "old");
        submit(source, "id: resumable, checkpoint: true");
        target.restartWith(POOL + "queues: {vision: {}}\nlimits: {costAge: 32d}").now += 40 * DAY;

        assertThat(String.join("\n", restore(backUp(source), target)))
                .contains(
                        "queues that the settings lack",
                        "up to 1 unfinished job will fail",
                        "forgets 1 finished job",
                        "limits.costAge");
    }

    /** The sample is as a service wrote it. Never replace it: a later format needs a sample of its own. */
    @Test
    void aBackupOfTheFirstVersionIsRestored() throws IOException {
        byte[] file;
        try (InputStream sample = getClass().getResourceAsStream("/backup/version-1.backup")) {
            file = sample.readAllBytes();
        }

        assertThat(restore(file, target.restartWith(POOL + "limits: {finishedJobAge: 100d, outputAge: 100d}")))
                .isEmpty();

        assertThat(job(target, "done").state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(job(target, "sweep_1").state()).isEqualTo(JobState.FAILED);
        assertThat(job(target, "running").spec().hold()).isTrue();
        assertThat(job(target, "running").spec().env()).containsEntry("GREETING", "hello");
        assertThat(costsOf(target, 0)).isNotEmpty();
        assertThat(target.state().files().saved()).hasSize(1);
        assertThat(itemsOf(file))
                .anyMatch(item -> item instanceof BackupItem.OutputChunk chunk
                        && new String(chunk.bytes(), UTF_8).equals("hello\n"))
                .anyMatch(item -> item instanceof BackupItem.FilePart part
                        && Digests.of(part.bytes()).equals(part.digest()));
    }

    private static SchedulerHarness randomlyBusy(long seed) {
        SchedulerHarness busy = new SchedulerHarness(SETTINGS, seed).runRandomSteps(100);
        submit(busy, "id: last");
        busy.now += 2 * Micros.HOUR - busy.now % Micros.SECOND;
        return busy;
    }

    /** What a consumer of both usage topics keeps. */
    private static Map<String, UsageRecord> latestOf(MemoryJournal first, MemoryJournal second) {
        return Stream.concat(first.usage.stream(), second.usage.stream())
                .collect(toMap(
                        UsageRecord::key,
                        record -> record,
                        (one, other) -> one.revision() >= other.revision() ? one : other));
    }

    private static void assertRefused(byte[] file, SchedulerHarness service, String cause) {
        List<MemoryJournal.Stored> before = List.copyOf(service.journal.records);
        assertThatThrownBy(() -> restore(file, service))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(cause);
        assertThat(service.journal.records).isEqualTo(before);
    }
}
