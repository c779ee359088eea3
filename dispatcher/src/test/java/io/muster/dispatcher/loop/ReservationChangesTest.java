package io.muster.dispatcher.loop;

import static io.muster.dispatcher.loop.ReservationFixture.MINUTE;
import static io.muster.dispatcher.loop.ReservationFixture.SETTINGS;
import static io.muster.dispatcher.loop.ReservationFixture.cancel;
import static io.muster.dispatcher.loop.ReservationFixture.pass;
import static io.muster.dispatcher.loop.ReservationFixture.reserve;
import static io.muster.dispatcher.loop.ReservationFixture.view;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.InvalidInputException;
import io.muster.api.event.Event;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobFile;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.pool.ReservationView;
import io.muster.api.report.BudgetView;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.state.Entry;
import io.muster.policies.facts.JobRecord;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReservationChangesTest {
    private static final String DEMO = "id: demo, pool: other, workers: 2, from: 1h, for: 30m";

    private final SchedulerHarness service = new SchedulerHarness(SETTINGS, 1);

    @Test
    void aResentRequestIsNotNewAndItsRelativeTimeDoesNotMove() {
        assertThat(reserve(service, DEMO)).isTrue();
        pass(service, 10 * MINUTE);
        service.restart();

        assertThat(reserve(service, DEMO)).isFalse();
        assertThat(view(service, "demo").from()).isEqualTo("2027-01-30T18:10:00Z");
        assertThatThrownBy(() -> reserve(service, DEMO.replace("30m", "31m")))
                .hasMessageContaining("other workers or times");
        cancel(service, "demo");
        assertThatThrownBy(() -> reserve(service, DEMO)).hasMessageContaining("was cancelled; choose another id");
    }

    @Test
    void inputsOfOneDecisionSeeEachOther() {
        service.step(batch -> {
            batch.reservations().reserve(ReservationFixture.request(DEMO), "ada");
            assertThat(batch.reservations()
                            .reserve(ReservationFixture.request(DEMO), "ada")
                            .isNew())
                    .isFalse();
            assertThat(batch.reservations().cancel("demo", "bob")).isTrue();
            assertThat(batch.reservations().cancel("demo", "eve")).isFalse();
        });

        assertThat(view(service, "demo").cancelledBy()).isEqualTo("bob");
        assertThat(events()).containsExactly("created", "cancelled");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            from: 1h, for: 1h                                      | workers is required
            workers: 0, from: 1h, for: 1h                          | workers must be at least 1
            workers: 1, for: 1h                                    | from is required
            workers: 1, from: '18:00:00', for: 1h                  | may be a time of day
            workers: 1, from: 2026-01-30T18:00:00Z, for: 1h        | from is in the past
            workers: 1, from: 400d, for: 1h                        | limit of 366 days
            workers: 1, from: 1h, for: 0                           | for must be from 1s
            workers: 1, from: 1h, for: 1h, every: 0                | every must be above 0
            workers: 1, from: 1h, for: 2h, every: 1h               | must be shorter
            workers: 1, from: 1h, for: 1h, until: 1d               | only for a reservation that repeats
            workers: 1, from: 1h, for: 1h, every: 1d, until: 4000d | limit of ten years
            workers: 1, from: 1h, for: 1h, queue: nobody           | there is no queue
            workers: 1, from: 1h, for: 1h, pool: nowhere           | there is no pool
            workers: 1, from: 1h, for: 1h, mounts: [data]          | data
            workers: 5, from: 1h, for: 1h                          | cannot be kept
            maintenance: true, from: 1h, for: 1h                   | pool is required
            maintenance: true, queue: vision, from: 1h, for: 1h    | cannot go with maintenance
            """)
    void aBadRequestIsRefusedAndChangesNothing(String fields, String message) {
        assertThatThrownBy(() -> reserve(service, fields))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
        service.step(batch -> {});
        assertThat(service.state().reservations().all()).isEmpty();
        assertThat(service.state().featureLevel()).isEqualTo(FeatureLevel.FIRST);
    }

    @Test
    void anOlderDispatcherOrASpentBudgetForbidsIt() {
        service.oldestLevel = FeatureLevel.FIRST;
        assertThatThrownBy(() -> reserve(service, DEMO)).hasMessageContaining("feature level 2");

        service.oldestLevel = FeatureLevel.SECOND;
        service.step(batch -> batch.setBudget(new Entry.Budget("vision", BudgetView.Level.SPENT, true)));
        assertThatThrownBy(() -> reserve(service, DEMO)).hasMessageContaining("has spent its budget");
    }

    @Test
    void eachWindowIsAnnouncedOnceAcrossTakeOversAndTheReservationIsForgottenLater() {
        service.restartWith(SETTINGS + "limits: {finishedJobAge: 1h}");
        reserve(service, "id: demo, workers: 2, from: 1h, for: 30m, every: 1h, until: 3h");
        assertThat(view(service, "demo").maxCostPerWindow()).isEqualByComparingTo("6");
        assertThat(view(service, "demo").maxCost()).isEqualByComparingTo("12");

        for (int quarter = 0; quarter < 12; quarter++) {
            pass(service, 15 * MINUTE);
            service.restart();
        }

        assertThat(events()).containsExactly("created", "started", "ended", "started", "ended");
        assertThat(view(service, "demo").state()).isEqualTo(ReservationView.State.ENDED);
        assertThat(view(service, "demo").startsAt()).isEqualTo("2027-01-30T19:10:00Z");
        pass(service, 31 * MINUTE);
        service.restart();
        assertThat(service.state().reservations().all()).isEmpty();
    }

    @Test
    void theCostCountsTheWindowsRightlyWhenTheClocksChange() {
        service.restartWith(SETTINGS + "timeZone: Europe/Berlin");

        reserve(
                service,
                "id: a, workers: 1, for: 1h, every: 1d, from: 2027-10-29T09:00:00+02:00, until: 2027-11-02T09:00:00+01:00");

        assertThat(view(service, "a").maxCost()).isEqualByComparingTo("24");
    }

    @Test
    void aJobGetsTheReservationsPoolAndMayBeResentAfterItHasEnded() {
        reserve(service, DEMO);

        submit("id: job, queue: vision, reservation: demo");
        cancel(service, "demo");
        submit("id: job, queue: vision, reservation: demo");

        JobRecord job = service.state().jobs().get("job").record();
        assertThat(job.pool()).isEqualTo("other");
        assertThat(job.state()).isEqualTo(JobState.CANCELLED);
        assertThatThrownBy(() -> submit("id: late, queue: vision, reservation: demo"))
                .hasMessage("reservation demo was cancelled");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            queue: vision, reservation: none                  | there is no reservation 'none'
            queue: default, reservation: demo                 | is for queue vision
            queue: vision, reservation: demo, pool: default   | is in pool other
            queue: vision, reservation: demo, tasks: 3        | needs 3 workers, but reservation demo has 2
            queue: vision, reservation: closed                | no job runs in maintenance window closed
            queue: vision, reservation: demo, secrets: [KEY]  | names a secret
            """)
    void aJobThatCouldNotStartInItsReservationIsRefused(String fields, String message) {
        reserve(service, DEMO);
        reserve(service, "id: closed, maintenance: true, pool: default, from: 1h, for: 1h");

        assertThatThrownBy(() -> submit(fields)).hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            other:                      | renamed:         | pool other
            other: {policy: backfill,   | other: {         | policy backfill in pool other
            vision:                     | renamed:         | queue vision
            budget: 100                 | pools: [default] | pool other among the pools of queue vision
            """)
    void aReloadMayNotTakeAwayWhatAReservationNeedsButAStartMay(String text, String replacement, String needed) {
        reserve(service, DEMO);
        String changed = SETTINGS.replace(text, replacement);

        assertThatThrownBy(() -> service.reload(changed))
                .hasMessageContaining("reservation demo still needs " + needed);
        service.restartWith(changed);
        cancel(service, "demo");
        assertThat(view(service, "demo").state()).isEqualTo(ReservationView.State.CANCELLED);
    }

    @Test
    void aReloadThatLowersTheLimitKeepsTheReservationAndShowsItsProblem() {
        reserve(service, DEMO);

        service.reload(SETTINGS.replace("maxWorkers: 4}", "maxWorkers: 1}"));

        assertThat(view(service, "demo").state()).isEqualTo(ReservationView.State.PENDING);
        assertThat(view(service, "demo").problem()).isNotNull();
    }

    private void submit(String fields) {
        JobSpec job = JobFile.read(("{command: x, " + fields + "}").getBytes(UTF_8))
                .jobs()
                .get(0);
        JobSpec admitted = new Admission(service.settings).admit(job, () -> "unnamed", "default");
        service.step(batch -> batch.submit(List.of(admitted), "ada"));
    }

    private List<String> events() {
        return service.journal.events.stream()
                .filter(event -> event.subject().equals("reservation/demo"))
                .map(Event::type)
                .map(type -> type.substring("muster.reservation.".length()))
                .toList();
    }
}
