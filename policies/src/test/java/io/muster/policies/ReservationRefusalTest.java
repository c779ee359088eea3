package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.ReservationFixtures.bytesAllocatedBy;
import static io.muster.policies.ReservationFixtures.limited;
import static io.muster.policies.ReservationFixtures.maintenance;
import static io.muster.policies.ReservationFixtures.reservation;
import static io.muster.policies.ReservationFixtures.reserve;
import static io.muster.policies.ReservationFixtures.times;
import static io.muster.policies.SchedulerScenario.given;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.settings.PolicyName;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReservationRefusalTest {
    private final SchedulerScenario four = given(pool(PolicyName.BACKFILL).fixedAt(4));

    private static String refusal(SchedulerScenario scenario, ReservationRecord wanted) {
        StringBuilder refusal = new StringBuilder();
        scenario.then(scheduler -> scheduler.reservations().refusal(wanted).ifPresent(refusal::append));
        return refusal.toString();
    }

    private static ReservationRecord second(int workers, ReservedTimes times) {
        return ReservationRecord.of("second", "default", null, workers, "demo", times, "ada", 0);
    }

    @Test
    void itMustFitThePoolAndTheQuota() {
        assertThat(refusal(four, reservation(5, 100, 60))).isEqualTo("it needs 5 workers, but pool default can have 4");
        assertThat(refusal(four.sharing("queues: {demo: {maxWorkers: 2}}"), reservation(3, 100, 60)))
                .endsWith("maxWorkers of queue demo is 2");
        assertThat(refusal(four.sharing("queues: {demo: {maxCpus: 2}}"), reservation(3, 100, 60)))
                .contains("maxCpus of queue demo");
        assertThat(refusal(
                        given(pool(PolicyName.BACKFILL).with("provider", "external"))
                                .join("default", "m"),
                        reservation(2, 100, 60)))
                .endsWith("has 1 until more machines join");
    }

    @ParameterizedTest
    @CsvSource({"default, maxWorkers", "other, maxWorkers", "other, maxCpus"})
    void aQueuesReservationsTogetherMustFitItsQuota(String firstPool, String quota) {
        SchedulerScenario pools = given(
                        pool(PolicyName.BACKFILL).fixedAt(8),
                        pool(PolicyName.BACKFILL).named("other").fixedAt(8))
                .sharing("queues: {demo: {" + quota + ": 4}}")
                .then(reserve(ReservationRecord.of("r", firstPool, null, 3, "demo", times(1200, 600), "ada", 0)));

        assertThat(refusal(pools, second(2, times(900, 600))))
                .startsWith("with the queue's other reservations it needs 5 workers at 1970-01-01T00:20:00Z")
                .contains(quota + " of queue demo is 4")
                .endsWith("the earliest start that would work is 1970-01-01T00:30:00Z");
        assertThat(refusal(pools, second(1, times(900, 600)))).isEmpty();
        assertThat(refusal(pools, second(4, times(600, 600)))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aGracePeriodMustEndBeforeIt(boolean isStopping) {
        four.submit(job("slow", 4).preemptible(!isStopping).gracePeriod(Duration.ofHours(1)));
        if (isStopping) {
            four.cancel("slow");
        }

        assertThat(refusal(four, reservation(1, 300, 60)))
                .contains("job slow has a gracePeriod and may run until 1970-01-01T01:00:00Z")
                .endsWith("the earliest start that would work is 1970-01-01T01:00:00Z");
    }

    @Test
    void theSearchForALaterStartIsBounded() {
        SchedulerScenario busy = given(pool(PolicyName.BACKFILL).fixedAt(20))
                .then(reserve(maintenance(ReservationRecord.WHOLE_POOL, 60 * 86_400, 7200)));
        for (int number = 0; number < 10; number++) {
            long start = (10 + 5 * number) * 60 * Micros.SECOND;
            ReservedTimes hourly = new ReservedTimes(start, Micros.SECOND, Micros.HOUR, 59 * ReservedTimes.DAY, null);
            busy.then(reserve(ReservationRecord.of("h" + number, "default", null, 1, "demo", hourly, "ada", 0)));
        }
        ReservedTimes wanted = new ReservedTimes(Micros.HOUR, Micros.HOUR / 2, Micros.HOUR, Micros.NEVER, null);

        long allocated = bytesAllocatedBy(() -> assertThat(refusal(busy, second(1, wanted)))
                .contains("maintenance window r")
                .doesNotContain("earliest"));

        assertThat(allocated).isLessThan(200_000_000);
    }

    @Test
    void thePoolMustBeAbleToKeepIt() {
        assertThat(refusal(given(pool(PolicyName.LJFS)), reservation(1, 100, 60)))
                .contains("needs policy backfill");
        assertThat(refusal(four.then(scheduler -> scheduler.setDrained("default", true)), reservation(1, 100, 60)))
                .contains("is drained");
        assertThat(refusal(four, maintenance(1, 100, 60))).isEmpty();
    }

    @Test
    void aClashWithARepeatNamesTheEarliestStart() {
        ReservedTimes daily =
                new ReservedTimes(9 * Micros.HOUR, 2 * Micros.HOUR, ReservedTimes.DAY, Micros.NEVER, null);
        four.then(reserve(reservation(3, 1, 1).withTimes(daily)));
        ReservedTimes inTwoYears = times(730 * 86_400 + 8 * 3600, 7200);
        assertThat(refusal(four, second(2, inTwoYears)))
                .startsWith("the pool has too few workers for it at 1972-01-01T09:00:00Z, when reservation r keeps 3")
                .endsWith("the earliest start that would work is 1972-01-01T11:00:00Z");
        assertThat(refusal(four, second(1, inTwoYears))).isEmpty();
        ReservedTimes drifting = new ReservedTimes(12 * Micros.HOUR, Micros.HOUR, 25 * Micros.HOUR, Micros.NEVER, null);
        assertThat(refusal(four, second(2, drifting)))
                .contains("1970-01-23T09:00:00Z")
                .doesNotContain("earliest");
    }

    @Test
    void runningJobsMustEndInTimeOrBePreemptible() {
        four.submit(limited("limited", 2, 1000), job("yields", 1).preemptible(true), job("endless", 1));
        assertThat(refusal(four, reservation(1, 100, 60))).isEmpty();
        assertThat(refusal(four, reservation(3, 100, 60)))
                .contains("job limited is not preemptible and may run until 1970-01-01T00:16:50Z")
                .endsWith("1970-01-01T00:17:00Z");
        assertThat(refusal(four, reservation(4, 2000, 60)))
                .endsWith("job endless is not preemptible and has no timeLimit or estimate");
    }

    @Test
    void thereMustBeTimeToLeaseUnlessTheWorkersAreThere() {
        assertThat(refusal(four, reservation(4, 0, 60))).isEmpty();
        assertThat(refusal(given(pool(PolicyName.BACKFILL).withAnyImage()), reservation(1, 100, 60)))
                .isEqualTo("it begins too soon, as its workers must be leased 5m10s ahead; "
                        + "the earliest start that would work is 1970-01-01T00:06:00Z");
    }

    @Test
    void aDailyWindowKeepsItsWallClockTime() {
        long start = Micros.of(Instant.parse("2027-03-27T08:00:00Z"));
        ReservedTimes daily =
                new ReservedTimes(start, Micros.HOUR, ReservedTimes.DAY, Micros.NEVER, ZoneId.of("Europe/Berlin"));
        assertThat(daily.windowsBetween(start, start + 2 * ReservedTimes.DAY)
                        .map(each -> Micros.toInstant(each.from()).toString()))
                .containsExactly("2027-03-27T08:00:00Z", "2027-03-28T07:00:00Z", "2027-03-29T07:00:00Z");
    }
}
