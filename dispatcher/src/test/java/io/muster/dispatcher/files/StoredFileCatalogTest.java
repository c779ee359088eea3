package io.muster.dispatcher.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.dispatcher.state.FileRecord.Kind;
import io.muster.protocol.CacheReport;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredFileCatalogTest extends FileFixture {
    /** The job is placed in the very decision in which its input's job ends. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aJobGoesToTheWorkerThatHoldsItsInputs(int holdingRank) {
        service.restartWith("""
                pools: {default: {policy: backfill, maxWorkers: 3, idleTimeout: 1000d, locality: prefer}}
                files: {maxUpload: 1MiB, maxTotal: 1MiB}
                """);
        submit("id: prepare, tasks: 3, outputs: out");
        submit("id: train, after: prepare, inputs: prepare");
        save("prepare", 1, Kind.OUTPUTS, "data");
        String holder =
                job("prepare").lastAttempt().placements().get(holdingRank).worker();
        int part = CacheReport.fingerprint(
                job("train").submission().queue(),
                manifestOf("data").parts().get(0).digest());
        service.step(batch -> batch.updateScheduler(scheduler -> {
            scheduler.caches().setCatalog(new StoredFileCatalog(this::latest));
            scheduler.caches().report(holder, CacheReport.of(1, List.of(part), 0));
        }));

        exit("prepare", 0);

        assertThat(job("train").lastAttempt().placements().get(0).worker()).isEqualTo(holder);
    }
}
