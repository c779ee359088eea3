package io.muster.policies;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.status.ReservationStatus;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Advance reservations named "r" in the pool "default", with their times in seconds. */
final class ReservationFixtures {
    private ReservationFixtures() {}

    static ReservationRecord reservation(int workers, long from, long seconds) {
        return ReservationRecord.of("r", "default", null, workers, "demo", times(from, seconds), "ada", 0);
    }

    static ReservationRecord maintenance(int workers, long from, long seconds) {
        return ReservationRecord.of("r", "default", null, workers, null, times(from, seconds), "ada", 0);
    }

    static ReservedTimes times(long from, long seconds) {
        return ReservedTimes.once(from * Micros.SECOND, seconds * Micros.SECOND);
    }

    static Consumer<Scheduler> reserve(ReservationRecord reservation) {
        return scheduler -> {
            assertThat(scheduler.reservations().refusal(reservation)).isEmpty();
            scheduler.reservations().add(reservation);
        };
    }

    static JobSpec.Builder limited(String id, int tasks, long seconds) {
        return Fixtures.job(id, tasks).timeLimit(Duration.ofSeconds(seconds)).gracePeriod(Duration.ofSeconds(10));
    }

    static ReservationStatus statusOf(SchedulerScenario scenario) {
        List<ReservationStatus> statuses = new ArrayList<>();
        scenario.then(scheduler -> statuses.addAll(scheduler.reservations().statuses()));
        return statuses.get(0);
    }

    /** A measure of work that, unlike time, does not depend on the machine's load. */
    static long bytesAllocatedBy(Runnable work) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        work.run();
        return threads.getCurrentThreadAllocatedBytes() - before;
    }
}
