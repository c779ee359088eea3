package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.SchedulerScenario.given;
import static io.muster.settings.PolicyName.BACKFILL;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.JobSpec;
import io.muster.policies.facts.Outcome;
import io.muster.policies.status.PoolStatus.Reason;
import io.muster.settings.RouteRule;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How time slices meet backfill's reservation, routes, and the messages of other stopped attempts. */
class TurnsBesideOtherRulesTest {
    private static final int SLICE = 100;

    /** The queue of "wide" already holds a worker, so "rival" is ahead of it by what the queues are owed. */
    @Test
    void aTurnLeavesAFirmReservationToItsHolder() {
        given(sliced().fixedAt(2).with("minWorkers", 2))
                .submit(job("fixed", 1, 1000).queue("c"))
                .submit(job("wide", 2).queue("c"))
                .after(1)
                .submit(gang("a", 1).estimate(Duration.ofSeconds(500)))
                .expectRunning("fixed", "a")
                .after(1)
                .submit(gang("b", 1), job("rival", 2).queue("d"))
                .after(SLICE)
                .stop("a")
                .expectRunning("fixed", "b")
                .expectWait("wide", Reason.WORKERS_BUSY, "holds the reservation")
                .cancel("a")
                .finish("b")
                .finish("fixed")
                .expectRunning("wide");
    }

    @Test
    void aSentJobThatHasItsTurnLeavesAPoolThatIsDrained() {
        given(
                        sliced().named("first").with("maxWorkers", 2).readyWorkers(1),
                        pool(BACKFILL).named("second").fixedAt(1).with("minWorkers", 1))
                .route(RouteRule.FIRST_FREE, null)
                .submit(gang("a", 1).pool("first"))
                .after(SLICE)
                .submit(gang("b", 1).pool("route"))
                .expectStopping()
                .submit(job("own", 1).queue("c").pool("first").priority(1))
                .expectStopping("a")
                .then(scheduler -> scheduler.setDrained("first", true))
                .expectIn("second", "b");
    }

    /** The gap in "first" lasts only until the slice of "a" ends, although "a" is expected to run for much longer. */
    @Test
    void aRouteCountsOnTheEndOfASliceAsThePoolDoes() {
        given(sliced().named("first").fixedAt(3), pool(BACKFILL).named("second").fixedAt(2))
                .route(RouteRule.FIRST_FREE, null)
                .submit(
                        gang("a", 2).pool("first").estimate(Duration.ofSeconds(5000)),
                        job("running", 1, 5000).pool("second"))
                .submit(gang("b", 3).pool("first"), job("blocked", 2).pool("second"))
                .submit(
                        job("long", 1, 9000).pool("route"),
                        job("short", 1, 1000).pool("route"))
                .expectIn("second", "running", "short");
    }

    @Test
    void theStoredWordsOfATurnAreRecognised() {
        Outcome moved = stored("stopped to move to pool spot, which is expected to cost 3.84 less; warning: a, b");

        assertThat(moved.endsTurn()).isTrue();
        assertThat(moved.movesTo()).isEqualTo("spot");
        assertThat(stored("its time slice ended: job b of queue b has its turn"))
                .returns(true, Outcome::endsTurn)
                .returns(null, Outcome::movesTo);
    }

    @Test
    void noOtherTextPassesForATurn() {
        for (Outcome turn : List.of(Outcome.timeSliceEnded("now"), Outcome.movedTo("spot", "now"))) {
            assertThat(List.of(
                            Outcome.preempted(turn.message()),
                            Outcome.stoppedToGrow(1, 2).withWarnings(List.of(turn.message())),
                            new Outcome(Outcome.Reason.TASK_FAILED, turn.message(), 1, 0)))
                    .noneMatch(outcome -> outcome.endsTurn() || outcome.movesTo() != null);
        }
    }

    private static Outcome stored(String message) {
        return new Outcome(Outcome.Reason.PREEMPTED, message, null, null);
    }

    private static PoolBuilder sliced() {
        return pool(BACKFILL).with("timeSlice", SLICE);
    }

    /** The id names the queue. */
    private static JobSpec.Builder gang(String id, int tasks) {
        return job(id, tasks).queue(id).preemptible(true).checkpoint(true).gracePeriod(Duration.ZERO);
    }
}
