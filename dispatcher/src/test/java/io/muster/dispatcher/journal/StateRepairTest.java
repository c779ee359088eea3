package io.muster.dispatcher.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.loop.ReservationFixture;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.JobNumberCounter;
import io.muster.dispatcher.state.RemovedJobs;
import io.muster.dispatcher.state.Snapshot;
import io.muster.dispatcher.state.State;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateRepairTest {

    private static final String SETTINGS =
            "{costLabels: [project], pools: {default: {maxWorkers: 6, idleTimeout: 1h}}}";

    /**
     * Damages each kind of record in turn. The repaired state must read the same after compaction, and keep working.
     */
    @ParameterizedTest
    @ValueSource(strings = {"job/", "attempt/", "end/", "worker/", "cost/", "progress"})
    void theStateIsConsistentAfterARecordIsSetAside(String kind) {
        for (int seed = 1; seed <= 12; seed++) {
            SchedulerHarness harness = new SchedulerHarness(SETTINGS, seed).runRandomSteps(40);
            MemoryJournal journal = harness.journal;
            journal.compact();
            State whole = journal.follow();
            MemoryJournal.Stored damaged = journal.records.stream()
                    .filter(record -> record.key().startsWith(kind))
                    .reduce((earlier, later) -> later)
                    .orElseThrow();
            setAside(damaged, journal);

            State repaired = journal.follow();
            journal.compact();
            assertThat(entriesOf(journal.follow())).isEqualTo(entriesOf(repaired));
            assertThat(repaired.jobs().all())
                    .hasSize(whole.jobs().all().size() - (RemovedJobs.arePendingIn(repaired) ? 1 : 0));
            assertThat(repaired.ledger().buckets().count())
                    .isEqualTo(whole.ledger().buckets().count() - (kind.equals("cost/") ? 1 : 0));
            assertThat(repaired.progress().counters().jobs())
                    .isGreaterThanOrEqualTo(whole.progress().counters().jobs());
            assertThat(repaired.jobs()
                            .queued()
                            .filter(job ->
                                    whole.jobs().get(job.id()).record().state().isFinal()))
                    .as("no finished job runs again")
                    .isEmpty();

            harness.restart();
            assertThat(harness.runRandomSteps(60).state().jobs().finished().count())
                    .isGreaterThan(repaired.jobs().finished().count());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {JobNumberCounter.KEY, "progress"})
    void noJobNumberIsGivenAgainAfterARecordIsSetAside(String key) {
        SchedulerHarness harness = new SchedulerHarness(SETTINGS, 1);
        harness.step(batch -> batch.reserveNumbers(5));
        harness.journal.compact();

        setAside(
                harness.journal.records.stream()
                        .filter(record -> record.key().equals(key))
                        .findFirst()
                        .orElseThrow(),
                harness.journal);

        harness.restart();
        harness.step(batch -> assertThat(batch.reserveNumbers(1)).isGreaterThan(10_000_000));
    }

    @Test
    void theDependantsOfARemovedJobAreCancelledEvenIfTheFirstTermFails() {
        SchedulerHarness harness = new SchedulerHarness(SETTINGS, 1);
        MemoryJournal journal = harness.journal;
        JobSpec.Builder job =
                JobSpec.builder(JobCommand.shell("work")).pool("default").queue("default");
        harness.step(batch -> batch.submit(
                List.of(
                        job.id("first").build(),
                        job.id("second").after(List.of("first")).build()),
                "ada"));
        setAside(
                journal.records.stream()
                        .filter(record -> record.key().equals("job/1"))
                        .findFirst()
                        .orElseThrow(),
                journal);

        journal.nextFault = MemoryJournal.Fault.BEFORE_WRITING;
        assertThatThrownBy(harness::restart).isInstanceOf(KafkaException.class);
        harness.restart();

        assertThat(journal.follow().jobs().get("second").record().state()).isEqualTo(JobState.CANCELLED);
        assertThat(RemovedJobs.arePendingIn(journal.follow())).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\"counters\":null,", "\"counters\":{\"jobs\":1,\"workers\":1},"})
    void aRecordThatLacksAFieldCannotBeRead(String counters) {
        String record =
                "progress\t{\"version\":1,\"data\":{%s\"revision\":5,\"forgottenUntil\":0,\"settledUntil\":0,\"costLabels\":[]}}";

        assertThat(MemoryJournal.read(record.formatted("\"counters\":{\"jobs\":1,\"workers\":1,\"time\":1},")))
                .isPresent();
        assertThatThrownBy(() -> MemoryJournal.read(record.formatted(counters)))
                .isInstanceOf(FatalException.class)
                .hasMessageContaining("damaged");
    }

    @Test
    void aCancelledReservationDoesNotComeBackWhenItsRecordIsSetAside() {
        SchedulerHarness harness = new SchedulerHarness(ReservationFixture.SETTINGS, 1);
        ReservationFixture.reserve(harness, "id: demo, workers: 1, from: 1h, for: 1h");
        ReservationFixture.cancel(harness, "demo");

        setAside(
                harness.journal.records.stream()
                        .filter(record -> record.key().equals("reservation/demo"))
                        .reduce((earlier, later) -> later)
                        .orElseThrow(),
                harness.journal);

        harness.restart();
        assertThat(harness.state().reservations().all()).isEmpty();
    }

    private static void setAside(MemoryJournal.Stored damaged, MemoryJournal journal) {
        journal.records.remove(damaged);
        StateRepair repair = new StateRepair(journal.follow());
        repair.setAside(new UnreadableRecord(
                new ConsumerRecord<>("state", 0, 0, damaged.key().getBytes(UTF_8), new byte[1]), "damaged"));
        repair.writes()
                .forEach(write -> journal.records.add(new MemoryJournal.Stored(
                        new String(write.key(), UTF_8),
                        write.value() == null ? null : new String(write.value(), UTF_8))));
    }

    private static Set<Entry> entriesOf(State state) {
        return Snapshot.of(state).flatMap(List::stream).collect(toSet());
    }
}
