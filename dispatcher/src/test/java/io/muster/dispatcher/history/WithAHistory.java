package io.muster.dispatcher.history;

import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A service that retains one finished job, and whose workers cost 1 a minute. */
abstract class WithAHistory {
    @TempDir
    Path folder;

    HistoryHarness harness;

    @BeforeEach
    void start() {
        harness = new HistoryHarness(
                "limits: {finishedJobs: 1}\npools: {default: {policy: backfill, pricePerHour: 60}}",
                1,
                folder.resolve("index"));
    }

    @AfterEach
    void stop() {
        harness.close();
    }

    void runJobs(String... ids) {
        Stream.of(ids).forEach(id -> harness.run(job(id), 0));
    }

    static JobSpec.Builder job(String id) {
        return JobSpec.builder(JobCommand.shell("work")).id(id);
    }

    static HistoryAnswer<List<String>> complete(String... ids) {
        return new HistoryAnswer<>(List.of(ids), null);
    }
}
