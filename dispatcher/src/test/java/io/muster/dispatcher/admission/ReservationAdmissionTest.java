package io.muster.dispatcher.admission;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Resources;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.settings.SettingsReader;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReservationAdmissionTest {
    private static final String SETTINGS = """
            kubernetes: {namespace: n, server: 'http://s', agentImage: a}
            pools:
              default:
                provider: kubernetes
                image: i
                policy: backfill
                maxWorkers: 4
                shapes:
                  cpu: {cpu: 2, memory: 4Gi, pricePerHour: 1}
                  gpu: {cpu: 8, memory: 32Gi, gpu: 1, pricePerHour: 3}
            """;
    private static final ReservationRecord GPUS =
            ReservationRecord.of("r", "default", "gpu", 2, "demo", ReservedTimes.once(0, Micros.HOUR), "ada", 0);

    private final ReservationAdmission admission =
            new ReservationAdmission(SettingsReader.read(SETTINGS.getBytes(UTF_8), null, Map.of()));

    @Test
    void aJobThatWouldNeverGetTheReservedShapeIsRefused() {
        assertThatThrownBy(() -> admission.admit(asking(1000, 0), GPUS))
                .hasMessageContaining("only if it asks for a GPU");

        assertThat(admission.admit(asking(1000, 1), GPUS).pool()).isEqualTo("default");
        // No shape without GPUs is large enough for this one.
        assertThat(admission.admit(asking(4000, 0), GPUS).pool()).isEqualTo("default");
    }

    private static JobSpec asking(int milliCpus, int gpus) {
        return JobSpec.builder(JobCommand.shell("work"))
                .queue("demo")
                .resources(new Resources(milliCpus, 0, gpus, null))
                .build();
    }
}
