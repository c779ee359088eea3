package io.muster.dispatcher.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.history.HistoryAnswer;
import io.muster.dispatcher.history.HistoryHarness;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestoredHistoryTest {
    private static final String SETTINGS = "limits: {finishedJobs: 1}\npools: {default: {policy: backfill}}";

    private HistoryHarness source;
    private HistoryHarness target;

    @BeforeEach
    void start(@TempDir Path folder) {
        source = new HistoryHarness(SETTINGS, 1, folder.resolve("source"));
        target = new HistoryHarness(SETTINGS, 2, folder.resolve("target"));
        target.log.recreate();
        Stream.of("a", "b", "c").forEach(id -> run(source, id));
        target.scheduler.now = source.scheduler.now + Micros.HOUR;
    }

    @AfterEach
    void stop() {
        source.close();
        target.close();
    }

    @Test
    void theHistoryGoesOnInTheRestoredService() throws IOException {
        RestoreFixture.restore(RestoreFixture.backUp(source.scheduler, source.log), target.scheduler, target.log);
        assertThat(target.search("")).isEqualTo(new HistoryAnswer<>(List.of("c", "b", "a"), null));

        run(target, "d");

        assertThat(target.search("")).isEqualTo(new HistoryAnswer<>(List.of("d", "c", "b", "a"), null));
    }

    @Test
    void aHistoryThatTheSourceHadLostIsSaidToBeMissing() throws IOException {
        source.log.recreate();

        RestoreFixture.restore(RestoreFixture.backUp(source.scheduler, source.log), target.scheduler, target.log);

        assertThat(target.search(""))
                .isEqualTo(new HistoryAnswer<>(
                        List.of("c"), "the history may lack jobs that ended by 2027-01-30 17:13 UTC"));
    }

    @Test
    void recordsThatTheSourcesKafkaHadDeletedAreSaidToBeMissing() throws IOException {
        source.log.deleteBefore(1);

        RestoreFixture.restore(RestoreFixture.backUp(source.scheduler, source.log), target.scheduler, target.log);

        assertThat(target.search(""))
                .isEqualTo(new HistoryAnswer<>(
                        List.of("c", "b"), "the history may lack jobs that ended by 2027-01-30 17:13 UTC"));
    }

    private static void run(HistoryHarness service, String id) {
        service.run(JobSpec.builder(JobCommand.shell("work")).id(id), 0);
    }
}
