package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.SchedulerScenario.given;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobSpec;
import io.muster.api.pool.WorkerState;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Reputation;
import io.muster.protocol.JoinRequest;
import io.muster.protocol.TaskResult;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** An external pool whose machines run replicas. */
abstract class ReplicaFixture {
    static final double CHECKED = 0;
    static final double NOT_CHECKED = 0.5;

    final SchedulerScenario pool = given(new PoolBuilder()
            .with("provider", "external")
            .with("policy", "backfill")
            .with("maxWorkers", 20));

    static JobSpec.Builder replicated(String id, int replicas, int quorum) {
        return job(id, 1).outputs(List.of("out")).replicas(replicas).quorum(quorum);
    }

    static JobSpec.Builder adaptive(String id) {
        return replicated(id, 2, 2).adaptive(true);
    }

    SchedulerScenario join(String... machines) {
        Stream.of(machines).forEach(machine -> pool.join("default", machine));
        return pool;
    }

    void change(String id, JobAction action) {
        JobChange change = new JobChange(action, Micros.toInstant(0), "ada", null, null);
        pool.then(scheduler -> scheduler.amender().apply(pool.jobs.get(id).after(change)));
    }

    void outvoteLiar(String id) {
        pool.submit(replicated(id, 3, 2));
        answer(id, "liar", "wrong");
        answer(id, "a", "x");
        answer(id, "b", "x");
        assertThat(pool.in(WorkerState.RELEASING)).hasSize(1);
        pool.lose(pool.in(WorkerState.RELEASING).get(0));
    }

    void answer(String id, String machine, String digest) {
        answer(id, machine, digest, CHECKED);
    }

    void answer(String id, String machine, String digest, double draw) {
        save(id, machine, digest, draw, TaskResult.exited(0, 0));
    }

    void save(String id, String machine, String digest, double draw, TaskResult result) {
        int attempt = running(id, machine).number();
        pool.then(scheduler -> {
            scheduler.replicas().outputsSaved(id, attempt, digest, draw);
            scheduler.taskEnded(id, attempt, 0, result);
        });
    }

    void end(String id, String machine, TaskResult result) {
        int attempt = running(id, machine).number();
        pool.then(scheduler -> scheduler.taskEnded(id, attempt, 0, result));
    }

    AttemptRecord running(String id, String machine) {
        List<AttemptRecord> found = pool.jobs.get(id).runningAttempts().stream()
                .filter(attempt -> attempt.replica().machine().equals(machine))
                .toList();
        assertThat(found).as("the replicas of %s on %s", id, machine).hasSize(1);
        return found.get(0);
    }

    String machineOf(String id) {
        assertThat(pool.jobs.get(id).runningAttempts()).hasSize(1);
        return pool.jobs.get(id).lastAttempt().replica().machine();
    }

    List<String> verdicts(String id) {
        return pool.jobs.get(id).attempts().stream()
                .map(attempt ->
                        attempt.replica().machine() + " " + attempt.replica().verdict())
                .sorted()
                .toList();
    }

    Reputation reputation(String machine) {
        List<Reputation> found = new ArrayList<>();
        pool.then(scheduler -> found.add(scheduler.history().reputation("default", machine, 0)));
        return found.get(0);
    }

    String refusalOf(String machine) {
        List<JoinResult> results = new ArrayList<>();
        pool.then(scheduler -> results.add(scheduler.joinMachine("default", new JoinRequest(machine, null))));
        assertThat(results.get(0).worker()).isNull();
        return results.get(0).message();
    }
}
