package io.muster.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.policies.Scheduler;
import io.muster.policies.SchedulerSnapshot;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.facts.Submission;
import io.muster.policies.history.SchedulingHistory;
import io.muster.settings.FairShareSettings;
import io.muster.settings.PoolSettings;
import io.muster.settings.SchedulerSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ForecastTest {
    private static JobRecord waiting(long arrival, JobSpec.Builder job) {
        return JobRecord.of(new Submission(arrival, job.pool("default").build(), "ada", 0));
    }

    private static JobSpec.Builder job(String id, String queue, int minutes) {
        return JobSpec.builder(JobCommand.shell("work")).id(id).queue(queue).timeLimit(Duration.ofMinutes(minutes));
    }

    @Test
    void expectedStartsAllowForAReservation() {
        SchedulerSettings settings = SchedulerSettings.of(
                List.of(PoolSettings.of("default", Map.of("policy", "backfill", "maxWorkers", "1"))),
                List.of(),
                FairShareSettings.DEFAULT);
        ReservedTimes secondHour = ReservedTimes.once(Micros.HOUR, Micros.HOUR);
        SchedulerSnapshot snapshot = new SchedulerSnapshot(
                new Counters(3, 0, 0),
                List.of(),
                List.of(
                        waiting(1, job("long", "default", 90)),
                        waiting(2, job("short", "default", 10)),
                        waiting(3, job("gang", "demo", 10).reservation("r"))),
                new SchedulingHistory(FairShareSettings.DEFAULT),
                (job, dependency) -> false,
                Map.of(),
                List.of(ReservationRecord.of("r", "default", null, 1, "demo", secondHour, "ada", 0)));
        assertThat(Forecast.predictStarts(new Scheduler(settings, snapshot), snapshot, () -> true))
                .isEqualTo(Map.of("short", 0L, "gang", Micros.HOUR, "long", 2 * Micros.HOUR));
    }
}
