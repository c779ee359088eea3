package io.muster.simulator.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.report.Measures;
import io.muster.settings.SettingsReader;
import io.muster.simulator.engine.Simulation;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.workload.ProviderDelays;
import io.muster.simulator.workload.WorkloadJob;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UploadColumnsTest {
    private static List<WorkloadJob> read(String table) {
        return TestTraces.read(table).jobs();
    }

    /** The first job fetches for 10 s and ends at 114 s. The second arrives at 112 s, while another worker is idle. */
    @ParameterizedTest
    @CsvSource({
        "off, 2GiB, 26, 2000",
        "prefer, 2GiB, 26, 2000",
        "wait, 2GiB, 18, 1000",
        "wait, 500MiB, 23, 1500",
        "wait, 0, 26, 2000"
    })
    void aJobFetchesWhatItsWorkerLacks(String mode, String cacheSize, double makespan, long fetchedMebibytes) {
        String yaml =
                "pools: {default: {policy: backfill, minWorkers: 2, maxWorkers: 2, locality: '%s', simulated: {cacheSize: %s}}}"
                        .formatted(mode, cacheSize);
        long[] fetched = {0};

        Measures measures = Simulation.run(
                SettingsReader.readSchedulerSettings(yaml.getBytes(UTF_8)),
                "default",
                read("submit,runtime,estimate,tasks,upload,upload_mib\n100,4,14,1,data,1000\n112,4,14,1,data,1000"),
                ProviderDelays.fixed(0, 0),
                new SimulationObserver() {
                    @Override
                    public void filesFetched(long bytes) {
                        fetched[0] += bytes;
                    }
                });

        assertThat(measures.makespanSeconds()).isEqualTo(makespan);
        assertThat(fetched[0]).isEqualTo(fetchedMebibytes << 20);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "submit,runtime,tasks,upload,upload_size\n0,1,1,a,1.5GiB\n1,1,1,a,1536 Mi\n2,1,1,,1.5Gi\n3,1,1,,",
                "submit;runtime;tasks;Upload;Upload size (GiB)\n0;1;1;1.000;1,5\n1;1;1;1.000;1,5\n2;1;1;b;1,5\n3;1;1;c;0"
            })
    void jobsShareAnUploadByItsName(String table) {
        List<WorkloadJob> jobs = read(table);

        assertThat(jobs).extracting(job -> job.uploadBytes() >> 20).containsExactly(1536L, 1536L, 1536L, 0L);
        assertThat(jobs.get(0).spec().upload())
                .isEqualTo(jobs.get(1).spec().upload())
                .isNotEqualTo(jobs.get(2).spec().upload());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "a,    | line 2: the upload 'a' has no size",
                "a,512 | line 2: upload_size: '512' has no unit",
                "a,big | line 2: upload_size: 'big' is not a size"
            })
    void anUnclearSizeIsRefused(String cells, String why) {
        assertThatThrownBy(() -> read("submit,runtime,tasks,upload,upload_size\n0,1,1," + cells))
                .hasMessageContaining(why);
    }
}
