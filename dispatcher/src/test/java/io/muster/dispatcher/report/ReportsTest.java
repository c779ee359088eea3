package io.muster.dispatcher.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.muster.api.Micros;
import io.muster.api.report.Measures;
import io.muster.api.report.PolicyResult;
import io.muster.api.report.Report;
import io.muster.api.settings.PoolSettings;
import io.muster.dispatcher.loop.History;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReportsTest {
    private static final String SETTINGS = """
            timeZone: Asia/Kolkata
            costLabels: [project]
            pools: {default: {maxWorkers: 6, idleTimeout: 20m, leaseTimeout: 1h, minimumBilled: 90m, pricePerHour: 0.37}}
            """;

    private static Report report(History history, Period period, String by) {
        Reports.Query query =
                new Reports.Query(period, null, Grouping.parse(List.of(by), history.settings.costLabels()), true);
        return new Reports(history.settings, new Replays()).report(history.state(), history.now, query);
    }

    private static double overlap(long from, long to, Period period, long now) {
        return Micros.toSeconds(Math.max(0, Math.min(Math.min(to, now), period.to()) - Math.max(from, period.from())));
    }

    private static void assertMatchesTheFacts(History history, Report report) {
        Period period = new Period(Micros.of(report.from()), Micros.of(report.to()));
        double lease = history.workers.values().stream()
                .mapToDouble(worker -> overlap(worker.askedAt(), worker.goneAt(), period, history.now))
                .sum();
        double busy = history.jobs.values().stream()
                .flatMap(job -> job.attempts().stream())
                .flatMapToDouble(attempt -> attempt.seats().stream()
                        .mapToDouble(seat -> overlap(
                                attempt.startedAt(), Math.min(seat.lostAt(), attempt.endedAt()), period, history.now)))
                .sum();
        assertThat(report.measures().leaseSeconds()).isCloseTo(lease, within(1e-6));
        assertThat(report.measures().busySeconds()).isCloseTo(busy, within(1e-6));
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void anyPeriodIsExactAndEveryGroupingAddsUpToIt(long seed) {
        History history = new History(SETTINGS, seed).live(400);
        SplittableRandom random = new SplittableRandom(seed);
        for (int i = 0; i < 20; i++) {
            long from = random.nextLong(History.START - Micros.HOUR, history.now);
            Period period = new Period(from, from + random.nextLong(i % 2 == 0 ? Micros.HOUR : 60 * Micros.HOUR));
            Report whole = report(history, period, "");
            assertThat(Micros.of(whole.from())).isEqualTo(from);
            assertMatchesTheFacts(history, whole);

            for (String by : List.of("queue", "user,label:project", "pool,day")) {
                List<Measures> groups = report(history, period, by).groups().stream()
                        .map(Report.Group::measures)
                        .toList();
                assertThat(groups.stream().map(Measures::cost).reduce(BigDecimal.ZERO, BigDecimal::add))
                        .isEqualByComparingTo(whole.measures().cost());
                assertThat(groups.stream().mapToLong(Measures::jobs).sum())
                        .isEqualTo(whole.measures().jobs());
                assertThat(groups)
                        .allMatch(group -> group.idleSeconds() >= 0 && group.leaseSeconds() >= group.busySeconds());
            }
        }
    }

    @Test
    void aRestartOnACompactedTopicChangesNoFigure() {
        History history = new History(SETTINGS + "limits: {finishedJobs: 10}", 1).live(400);
        // Forgetting lags one step behind.
        history.step(batch -> {});
        Period all = new Period(0, history.now);
        Report before = report(history, all, "queue,day");

        history.restart();

        assertThat(report(history, all, "queue,day")).isEqualTo(before);
    }

    @Test
    void costsOutliveJobsAndThenAPeriodFallsBackToWholeHours() {
        History history = new History(SETTINGS + "limits: {finishedJobAge: 12h}", 1).live(400);

        Report report = report(history, new Period(History.START + 3 * Micros.HOUR, history.now), "");

        assertThat(history.state().jobs().finished().count()).isBetween(1L, history.jobs.size() / 2L);
        assertThat(report.from()).isEqualTo("2027-01-30T20:00:00Z");
        assertMatchesTheFacts(history, report);
    }

    @Test
    void theSameJobsAreReplayedOnce() {
        History history = new History(SETTINGS, 1).live(100);
        PoolSettings pool = history.settings.pools().get("default");
        Replays replays = new Replays();

        List<PolicyResult> first = replays.compare(history.state(), pool, new Period(0, history.now + 1));

        assertThat(first).extracting(PolicyResult::policy).containsExactly("afcfs", "ljfs");
        assertThat(first.get(0).leaseDelaySeconds()).isBetween(1.0, 1200.0);
        assertThat(replays.compare(history.state(), pool, new Period(1, history.now + 2)))
                .isSameAs(first);
    }

    @ParameterizedTest
    @CsvSource({
        ", , 2027-02, 2027-01-31T18:30:00Z, 2027-02-28T18:30:00Z",
        "2027-01-04, 2027-01-04 10:00, , 2027-01-03T18:30:00Z, 2027-01-04T04:30:00Z",
        "2027-01-04T10:00:00Z, 2027-01-04T14:00:00 02:00, , 2027-01-04T10:00:00Z, 2027-01-04T12:00:00Z",
        ", 2027-01-04T10:00:00Z, , 2027-01-03T10:00:00Z, 2027-01-04T10:00:00Z"
    })
    void periodsAreReadInTheTimeZoneOfTheSettings(String from, String to, String month, Instant start, Instant end) {
        assertThat(Period.parse(from, to, month, ZoneId.of("Asia/Kolkata"), 0))
                .isEqualTo(new Period(Micros.of(start), Micros.of(end)));
    }
}
