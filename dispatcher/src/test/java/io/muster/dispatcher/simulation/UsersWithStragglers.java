package io.muster.dispatcher.simulation;

import static io.muster.dispatcher.simulation.InvariantChecker.check;

import io.muster.api.job.JobArray;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.protocol.Assignment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Users whose array allows speculative copies. Two of its elements are stragglers, and so are some of their copies. */
final class UsersWithStragglers {
    private static final String ARRAY = "speculating";

    private final SimulationRun run;

    UsersWithStragglers(SimulationRun run) {
        this.run = run;
    }

    void begin(SimulatedClient client) {
        SimulatedEnvironment env = run.env;
        if (run.settings.pools().get("default").policy().isEarlyBinding()) {
            return;
        }
        JobSpec array = JobSpec.builder(JobCommand.shell("work"))
                .id(ARRAY)
                .array(JobArray.parse("0-5"))
                .speculate(env.oneOf(List.of("15%", "100%")))
                .pool("default")
                .queue("q0")
                .gracePeriod(Duration.ofMillis(500))
                .build();
        env.after(env.random.nextLong(env.faultsStopAt - env.now), () -> {
            run.changeChecker.submitted(array);
            // Once its id has been forgotten, a job that arrives again is rightly a new one.
            AtomicBoolean arrived = new AtomicBoolean();
            client.send(batch -> !arrived.getAndSet(true) && batch.submit(List.of(array), "ada") > 0, false, done -> {
                if (done) {
                    run.checker.acceptedJobs.add(ARRAY);
                }
            });
        });
    }

    /** How much longer than others the task takes. */
    long delayOf(Assignment task) {
        boolean isSlow = List.of(ARRAY + "_1", ARRAY + "_2").contains(task.job())
                && (!task.env().containsKey("MUSTER_COPY") || run.env.random.nextBoolean());
        return isSlow ? run.env.seconds(20, 60) : 0;
    }

    /** A leader may stop after any commit, so each must leave one winner at most, and nothing running that has lost. */
    void committed(State state) {
        state.jobs().find(ARRAY).stream()
                .flatMap(array -> state.jobs().elementsOf(array.record()))
                .map(element -> element.record())
                .filter(element -> element.latestAttempts().size() > 1)
                .forEach(this::checkElement);
    }

    private void checkElement(JobRecord element) {
        List<AttemptRecord> both = element.latestAttempts();
        long winners = both.stream().filter(AttemptRecord::hasWon).count();
        check(both.size() == 2, "an attempt has one speculative copy at most", element.id());
        check(
                element.state() == JobState.SUCCEEDED ? winners == 1 : winners <= 1,
                "an element has one winner",
                element.id());
        check(
                winners == 0 || element.runningAttempts().stream().allMatch(attempt -> attempt.outcome() != null),
                "the loser is stopped in the commit that stores the winner",
                element.id());
        check(
                !element.state().isFinal() || element.runningAttempts().isEmpty(),
                "no copy outlives its element",
                element.id());
        check(
                element.state() != JobState.FAILED
                        || both.stream().noneMatch(attempt -> attempt.hasReason(Outcome.Reason.COMPLETED)),
                "an element fails only if its copy has failed too",
                element.id());
        if (winners == 1) {
            run.checker.reasons.add(both.get(1).hasWon() ? "a copy won" : "an original won");
        }
    }
}
