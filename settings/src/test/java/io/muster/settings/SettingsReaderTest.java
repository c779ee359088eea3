package io.muster.settings;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.muster.api.document.TextFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsReaderTest {
    private static Settings read(String text, Map<String, String> flags) {
        return SettingsReader.read(text.getBytes(UTF_8), null, flags);
    }

    @Test
    void withoutAFileThereIsOneLocalPool() {
        Settings settings = read("", Map.of());

        assertThat(settings.intake()).containsExactly(new IntakeTopic("muster.jobs", null));
        assertThat(settings.pools().values())
                .containsExactly(new PoolSettings(
                        "default",
                        ProviderName.LOCAL,
                        PolicyName.AFCFS,
                        0,
                        16,
                        0,
                        Duration.ofSeconds(60),
                        1,
                        new BigDecimal("0.1"),
                        Duration.ZERO,
                        Duration.ofMinutes(10),
                        null,
                        BackfillOptions.DEFAULT,
                        null,
                        new WorkerGrouping(List.of(), false),
                        new PoolShapes(List.of(), Map.of(), null, null),
                        SimulatedPoolSettings.DEFAULT,
                        null));
    }

    @Test
    void anUnknownSettingWithNoCloseMatchListsTheKnownFields() {
        assertThatThrownBy(() -> read("pools: {a: {gpus: 1}}", Map.of()))
                .hasMessageContainingAll("'pools.a.gpus'; the fields are", "maxWorkers");
    }

    @Test
    void flagsOverrideOnlyTheDefaultPool() {
        Settings settings = read(
                "pools: {gpu: {maxWorkers: 2}, default: {maxWorkers: 3, policy: LJFS}}", Map.of("maxWorkers", "5"));

        assertThat(settings.pools().values())
                .extracting(PoolSettings::name, PoolSettings::maxWorkers, PoolSettings::policy)
                .containsExactly(tuple("gpu", 2, PolicyName.AFCFS), tuple("default", 5, PolicyName.LJFS));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "pools:~  a:~    maxWorker: 4                | line 3: unknown field 'pools.a.maxWorker'; did you mean 'maxWorkers'?",
                "pools:~  a:~    alfThreshold: 1000          | line 3: pools.a.alfThreshold must be at least 0 and below 1,000",
                "pools:~  a:~    minWorkers: 17              | line 3: pools.a.minWorkers must be from 0 to maxWorkers, which is 16",
                "pools:~  a:~    policy: fifo                | line 3: pools.a.policy: 'fifo' is not one of afcfs, ljfs, backfill",
                "pools:~  a:~    idleTimeout: auto | line 3: pools.a.idleTimeout auto needs policy backfill, not afcfs",
                "pools:~  a:~    waitCost: 2 | line 3: pools.a.waitCost needs policy backfill; afcfs has alfThreshold instead",
                "pools: {a: {policy: backfill, alfThreshold: 2}} | line 1: pools.a.alfThreshold has no meaning under policy backfill, which has waitCost instead",
                "pools: {a: {policy: backfill, starvationLimit: 1h}} | line 1: pools.a.starvationLimit has no meaning under policy backfill, where no job starves",
                "queues:~  a: {weight: 2} | line 2: queues.a.weight needs policy backfill, which none of the queue's pools has",
                "queues:~  a: {whenLate: refuse} | line 2: queues.a.whenLate needs policy backfill, which none of the queue's pools has",
                "queues:~  a: {promoteDeadlines: false} | line 2: queues.a.promoteDeadlines needs policy backfill, which none of the queue's pools has",
                "queues:~  a: {promoteDeadlines: false, whenLate: refuse} | line 2: queues.a.whenLate cannot be refuse with promoteDeadlines: false, since a job that is accepted must be able to go first",
                "log: {format: xml} | line 1: log.format: 'xml' is not one of text, json",
                "queues:~  a: {maxWorkers: 0} | line 2: queues.a.maxWorkers must be at least 1",
                "pools: {a: {images: [x]}} | line 1: pools.a.images needs provider: kubernetes",
                "pools: {a: {isolation: queue, minWorkers: 1}} | line 1: pools.a.minWorkers cannot go with isolation: queue, as those workers would be no queue's",
                "pools: {a: {provider: external, idleTimeout: 1m}} | line 1: pools.a.idleTimeout has no meaning for machines that join and leave by themselves",
                "pools: {a: {simulated: {speed: 0}}} | line 1: pools.a.simulated.speed must be from 0.001 to 1,000",
                "routes:~  r: {pools: [default, b]} | line 2: routes.r.pools 'b' is not one of the pools: default",
                "routes:~  r: {pools: [default]} | line 2: routes.r.pools must list two pools or more, each once",
                "routes:~  default: {} | line 2: routes.default is also the name of a pool",
                "pools: {a: {}, b: {}}~routes: {r: {pools: [a, b], buffer: 3}} | line 2: routes.r.buffer needs rule: stall",
                "sharing: {ageing: 1m} | line 1: sharing needs policy backfill, which none of the pools has",
                "pools:~  a:~    pricePerHour: 1,500         | line 3: pools.a.pricePerHour: '1,500' may have decimals or thousands",
                "currency: USD~timeZone: Mars                | line 2: timeZone: 'Mars' is not a time zone",
                "kafka: {bootstrap: broker}                  | line 1: kafka.bootstrap must be HOST:PORT",
                "queues: {a: {}}~intake:~- {topic: t, queue: b} | line 3: intake.queue 'b' is not one of the queues: a",
                "intake:~- topic: muster.events              | line 2: intake.topic 'muster.events' is listed twice, or is a topic that Muster writes",
                "pools:~  a: {provider: kubernetes, image: i} | line 2: pools.a.pricePerHour is required for a Kubernetes pool",
                "pools:~  a: {provider: kubernetes, pricePerHour: 1} | line 2: pools.a.image is required",
                "pools:~  a: {image: i} | line 2: pools.a.image needs provider: kubernetes",
                "pools:~  a: {provider: kubernetes, pricePerHour: 1, image: i} | line 1: kubernetes.namespace is required",
                "limits: {taskOutput: lots}                  | line 1: limits.taskOutput: 'lots' is not a size"
            })
    void aWrongSettingIsNamedWithItsLine(String lines, String message) {
        assertThatThrownBy(() -> read(lines.replace('~', '\n'), Map.of())).hasMessageStartingWith(message);
    }

    @Test
    void aRouteIsNotTakenForAnUnknownPool() {
        Settings settings = read("pools: {a: {}, b: {}}\nroutes: {r: {pools: [a, b]}}", Map.of());

        assertThatThrownBy(() -> settings.scheduler().pool("r"))
                .hasMessage("'r' is a route, not a pool; name one of its pools: a, b");
    }

    @Test
    void localityOnMeansTheSameAsTrue() {
        Settings settings = read("pools: {a: {policy: backfill, locality: on}}", Map.of());

        assertThat(settings.scheduler().pool("a").backfill().locality()).isEqualTo(LocalityMode.WAIT);
    }

    @Test
    void readsAGzippedUtf16FileWithDecimalCommas(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("settings");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write("pools:\r\n  a:\r\n    pricePerHour: 0,25\r\n".getBytes(UTF_16LE));
        }

        assertThat(SettingsReader.read(TextFiles.read(file), null, Map.of())
                        .pools()
                        .get("a")
                        .pricePerHour())
                .isEqualTo("0.25");
    }
}
