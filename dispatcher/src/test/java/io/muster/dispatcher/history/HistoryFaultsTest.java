package io.muster.dispatcher.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.Micros;
import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.HistoryMark;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.Counters;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.Test;

class HistoryFaultsTest extends WithAHistory {
    @Test
    void jobsStayRetainedWhileKafkaFails() {
        harness.log.appendFailure = new KafkaException("no leader");
        runJobs("a", "b", "c");
        assertThat(harness.state().jobs().finished().count()).isEqualTo(3);

        harness.log.appendFailure = null;
        runJobs("d");

        assertThat(harness.state().jobs().finished().count()).isOne();
        assertThat(harness.search("")).isEqualTo(complete("d", "c", "b", "a"));
    }

    @Test
    void jobsThatKafkaRefusesAreForgottenAndSaidToBeMissing() {
        harness.log.appendFailure = new FatalException("not authorized");
        runJobs("a", "b");
        harness.log.appendFailure = null;
        runJobs("c");

        assertThat(harness.search("")).isEqualTo(lacking("17:12", "c", "b"));
        long afterTheGap = SchedulerHarness.START + 90 * Micros.SECOND;
        assertThat(harness.history()
                        .ran(harness.state(), afterTheGap, Micros.NEVER, "default", 9)
                        .caveat())
                .isNull();
    }

    @Test
    void jobsThatAnOlderReleaseForgotAreSaidToBeMissing() {
        State old = new Entry.Progress(1, Counters.START, SchedulerHarness.START, 0, List.of()).applyTo(State.EMPTY);

        assertThat(harness.history().findArchived(old, "a").caveat()).endsWith("ended by 2027-01-30 17:11 UTC");
    }

    @Test
    void aDeletedTopicIsSaidToBeMissingAndANewOneTakesOver() {
        runJobs("a", "b");
        harness.search("");
        harness.log.recreate();
        harness.close();
        harness.openIndex();
        assertThat(harness.search("")).isEqualTo(lacking("17:12", "b"));

        runJobs("c");

        assertThat(harness.search("")).isEqualTo(lacking("17:12", "c", "b"));
    }

    @Test
    void recordsThatKafkaDeletedTooSoonOrThatAreDamagedAreSaidToBeMissing() {
        runJobs("a", "b", "c", "d", "e");
        harness.log.records.remove(0L);
        harness.log.records.put(2L, "job/3 {".getBytes(UTF_8));

        assertThat(harness.search("")).isEqualTo(lacking("17:15", "e", "d", "b"));
    }

    @Test
    void recordsThatKafkaDeletesOnceTheyAreIndexedAreSaidToBeMissing() {
        runJobs("a", "b", "c");
        harness.search("");
        harness.log.records.remove(0L);
        assertThat(harness.search("").value()).containsExactly("c", "b");
        assertThat(harness.search("").caveat()).contains("may lack jobs");

        runJobs("d");

        assertThat(harness.search("")).isEqualTo(lacking("17:12", "d", "c", "b"));
    }

    @Test
    void offsetsThatKafkaUsesAgainDoNotLeadToOtherJobs() {
        runJobs("a", "b", "c");
        harness.search("");
        harness.log.truncateTo(1);
        runJobs("d", "e");

        assertThat(harness.search("b")).isEqualTo(lacking("17:13"));
        assertThat(harness.search("").value()).containsExactly("e", "d", "c", "a");
    }

    @Test
    void aSearchGivesTheRetainedJobsWhileKafkaCannotBeRead() {
        runJobs("a", "b");
        harness.search("");
        harness.log.failsAt = 0;

        assertThat(harness.search("").value()).containsExactly("b");
        assertThat(harness.search("").caveat()).startsWith("the history could not be read");
    }

    @Test
    void aRestartCarriesOnWithTheStoredIndex() {
        runJobs("a", "b", "c");
        harness.search("");
        harness.close();
        harness.openIndex();
        runJobs("d");

        assertThat(harness.search("")).isEqualTo(complete("d", "c", "b", "a"));
        assertThat(harness.log.recordsRead).hasValue(3);
    }

    @Test
    void aBatchThatIsCutOffLeavesNothingInTheIndex() throws Exception {
        runJobs("a", "b", "c");
        try (HistoryIndex index = HistoryIndex.open(folder.resolve("other"))) {
            harness.log.failsAt = 1;
            assertThatThrownBy(() -> index.extend(harness.log, HistoryMark.of(harness.state()), 2))
                    .isInstanceOf(KafkaException.class);

            try (Connection reader = index.newReader()) {
                assertThat(new Sql("SELECT id FROM charges").list(reader, row -> row.getString(1)))
                        .isEmpty();
            }
            assertThat(index.progress().next()).isZero();
        }
    }

    @Test
    void aDamagedIndexIsBuiltAgain() throws IOException {
        runJobs("a", "b");
        harness.search("");
        harness.close();
        Files.writeString(HistoryIndex.fileIn(folder.resolve("index")), "not a database");
        harness.openIndex();

        assertThat(harness.search("")).isEqualTo(complete("b", "a"));
    }

    @Test
    void anIndexThatIsDeletedWhileInUseIsBuiltAgain() throws IOException {
        runJobs("a", "b");
        harness.search("");
        Folders.delete(folder.resolve("index"));
        runJobs("c");

        assertThat(harness.search("")).isEqualTo(complete("c", "b", "a"));
        assertThat(HistoryIndex.fileIn(folder.resolve("index"))).exists();
    }

    @Test
    void anIndexThatIsBehindSaysSo() {
        runJobs("a", "b");
        harness.search("");
        runJobs("c");
        harness.log.readsMayGoOn = new CountDownLatch(1);

        assertThat(harness.search(""))
                .isEqualTo(new HistoryAnswer<>(
                        List.of("c", "a"), "the history is still being indexed (50%), so older jobs are missing"));
        harness.log.readsMayGoOn.countDown();
        assertThat(harness.search("")).isEqualTo(complete("c", "b", "a"));
    }

    private static HistoryAnswer<List<String>> lacking(String until, String... ids) {
        return new HistoryAnswer<>(
                List.of(ids), "the history may lack jobs that ended by 2027-01-30 " + until + " UTC");
    }
}
