package io.muster.dispatcher.forecast;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.Names;
import io.muster.api.job.JobFile;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.dispatcher.state.CommittedState;
import io.muster.policies.facts.AgentContact;
import io.muster.policies.facts.JobRecord;
import io.muster.settings.LiveSettings;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ForecastsTest {
    private static final long SECOND = Duration.ofSeconds(1).toNanos();

    private final SchedulerHarness harness =
            new SchedulerHarness("pools: {default: {policy: backfill, maxWorkers: 1}}", 1);

    @ParameterizedTest
    @ValueSource(strings = {"afcfs", "backfill"})
    void theExpectedStartFollowsEstimatesAndDependenciesAndIsLeftOutBehindAJobOfUnknownLength(String policy) {
        harness.restartWith("pools: {default: {policy: " + policy + ", maxWorkers: 1}}");
        submit("{id: a, estimate: 1m}, {id: b, timeLimit: 2m}, {id: c, after: b}, {id: d, after: c}");
        bringUpTheWorker();

        assertThat(forecastAt(harness.now + 10 * Micros.SECOND))
                .isEqualTo(Map.of("b", harness.now + 60 * Micros.SECOND, "c", harness.now + 180 * Micros.SECOND));
    }

    @Test
    void aForecastThatRunsOutOfProcessorTimeKeepsTheStartsThatItHasFound() {
        submit(IntStream.range(0, 100)
                .mapToObj(number -> "{id: j" + number + ", estimate: 1m, queue: q" + number % 10 + "}")
                .collect(Collectors.joining(", ")));
        bringUpTheWorker();

        assertThat(forecastAt(harness.now, 20)).hasSize(19).containsEntry("j1", harness.now + 60 * Micros.SECOND);
    }

    @Test
    void readersAndCommitsGoOnWhileAForecastIsBlocked() throws InterruptedException {
        submit("{id: a}");
        JobRecord job = harness.jobs.get("a");
        long later = harness.now + Micros.HOUR;
        SynchronousQueue<CompletableFuture<Map<String, Long>>> begun = new SynchronousQueue<>();
        try (Forecasts forecasts = new Forecasts(() -> blockedUntilCompleted(begun))) {
            forecasts.start();
            commitTo(forecasts);
            CompletableFuture<Map<String, Long>> first = begun.take();

            assertThat(forecasts.expectedStart(job, harness.now)).isNull();

            commitTo(forecasts);
            first.complete(Map.of("a", later));
            CompletableFuture<Map<String, Long>> second = begun.take();

            assertThat(forecasts.expectedStart(job, harness.now)).isEqualTo(Micros.toInstant(later));
            assertThat(forecasts.expectedStart(job, later + 1)).isEqualTo(Micros.toInstant(later + 1));

            commitTo(forecasts);
            second.completeExceptionally(new IllegalStateException("a fault in the forecast"));
            begun.take().complete(Map.of());

            assertThat(forecasts.expectedStart(job, harness.now)).isNull();
        }
    }

    @Test
    void shortBurstsAreNotThrottledAndSteadyWorkGetsFivePercentOfACore() {
        CpuThrottle throttle = new CpuThrottle(0.05, Duration.ofSeconds(1), 0);
        assertThat(throttle.pauseAfter(SECOND / 2, SECOND)).isZero();

        // A long pause earns no larger burst than a short one.
        long began = 10_000 * SECOND;
        long now = began;
        for (int forecast = 0; forecast < 100; forecast++) {
            now += SECOND;
            now += throttle.pauseAfter(SECOND, now);
        }

        assertThat(now - began).isBetween(1980 * SECOND, 2000 * SECOND);
    }

    private static Map<String, Long> blockedUntilCompleted(
            SynchronousQueue<CompletableFuture<Map<String, Long>>> begun) {
        CompletableFuture<Map<String, Long>> result = new CompletableFuture<>();
        try {
            begun.put(result);
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
            return Map.of();
        }
        return result.join();
    }

    private void commitTo(Forecasts forecasts) {
        forecasts.committed(harness.state(), List.of(), List.of());
    }

    private Map<String, Long> forecastAt(long now) {
        return forecastAt(now, Integer.MAX_VALUE);
    }

    /** The forecast runs out of processor time after this many steps. */
    private Map<String, Long> forecastAt(long now, int steps) {
        CommittedState committed = new CommittedState(CommittedState.Timeouts.SYSTEM);
        committed.publish(harness.state(), List.of());
        AtomicLong readings = new AtomicLong();
        return new StartForecaster(
                        new LiveSettings(harness.settings),
                        committed,
                        Clock.fixed(Micros.toInstant(now), ZoneOffset.UTC))
                .forecast(() -> readings.getAndIncrement() <= steps ? 0 : SECOND);
    }

    private void bringUpTheWorker() {
        harness.step(batch ->
                batch.updateScheduler(scheduler -> scheduler.workerUp("w-1", new AgentContact("first", "host", 1))));
    }

    private void submit(String jobs) {
        Admission admission = new Admission(harness.settings);
        harness.step(batch -> batch.submit(
                JobFile.read(("[" + jobs.replace("{", "{command: work, ") + "]").getBytes(UTF_8)).jobs().stream()
                        .map(job -> admission.admit(job, Names::newJobId, Names.DEFAULT))
                        .toList(),
                "ada"));
    }
}
