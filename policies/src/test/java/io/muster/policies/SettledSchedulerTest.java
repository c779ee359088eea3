package io.muster.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.pool.WorkerState;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.status.Change;
import io.muster.policies.status.Decisions;
import io.muster.protocol.TaskResult;
import io.muster.settings.PolicyName;
import io.muster.settings.SchedulerSettings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Two schedulers get the same random inputs. One always decides, and the other skips what it calls needless. */
class SettledSchedulerTest {
    private SplittableRandom random;
    private Scheduler deciding;
    private Scheduler skipping;
    private long now;
    private long wakeAt;
    private int skipped;
    private int skippedWhileJobsWait;

    @Test
    void skippingTheDecisionsOfASettledSchedulerChangesNothing() {
        for (long seed = 0; seed < Long.getLong("seeds", 200); seed++) {
            start(seed);
            for (int step = 0; step < 500; step++) {
                step("seed " + seed + ", step " + step, step);
            }
        }
        assertThat(skipped).isGreaterThan(1000);
        assertThat(skippedWhileJobsWait).isGreaterThan(100);
    }

    private void start(long seed) {
        random = new SplittableRandom(seed);
        PoolBuilder pool = Fixtures.pool(PolicyName.BACKFILL)
                .with("maxWorkers", pick("8", "20", "100"))
                .with("minWorkers", pick("0", "0", "3"))
                .with("idleTimeout", pick("auto", "auto", "0", "2s"))
                .with("waitCost", pick("0.1", "1", "10"))
                .with("order", pick("arrival", "arrival", "shortest"))
                .with("timeSlice", pick("off", "off", "off", "2s"));
        SchedulerSettings settings = SchedulerSettings.of(
                List.of(pool.build()),
                List.of(),
                Fixtures.sharingOf("{sharing: {ageing: 1s, halfLife: 1m}, queues: {default: {}, other: {"
                        + pick("weight: 3", "weight: 1", "maxWorkers: 8") + "}}}"));
        deciding = new Scheduler(settings);
        skipping = new Scheduler(settings);
        now = 0;
        wakeAt = Micros.NEVER;
    }

    private void step(String where, int step) {
        boolean wasSettled = skipping.isSettled();
        now = Math.min(wakeAt, now + random.nextLong(Micros.SECOND));
        report(scheduler -> scheduler.advanceTo(now));
        boolean onlyReleases = random.nextBoolean();
        if (onlyReleases) {
            anyOf(workersIn(WorkerState.RELEASING)).ifPresent(id -> report(each -> each.workerGone(id, "", now)));
        } else {
            applyRandomEvent("j" + step);
        }
        Decisions expected = deciding.decide();
        Decisions actual;
        if (onlyReleases && wasSettled && now < wakeAt) {
            List<Change> changes = skipping.skipDecision();
            actual = new Decisions(changes, wakeAt);
            skipped++;
            skippedWhileJobsWait += jobsIn(JobState.QUEUED).findAny().isPresent() ? 1 : 0;
        } else {
            actual = skipping.decide();
        }
        assertThat(actual.changes()).as(where).containsExactlyElementsOf(expected.changes());
        assertThat(actual.wakeAt()).as(where).isEqualTo(expected.wakeAt());
        wakeAt = expected.wakeAt();
    }

    private void applyRandomEvent(String newId) {
        int event = random.nextInt(40);
        if (event < 10) {
            JobSpec job = randomJob(newId);
            report(scheduler -> scheduler.submit(job, "ada", id -> false));
        } else if (event < 24) {
            anyOf(jobsIn(JobState.RUNNING))
                    .ifPresent(job -> report(scheduler ->
                            scheduler.allTasksEnded(job.id(), job.lastAttempt().number(), TaskResult.exited(0, now))));
        } else if (event < 37) {
            workersIn(WorkerState.LEASING)
                    .toList()
                    .forEach(id -> report(each -> each.workerUp(id, Fixtures.contact())));
        } else if (event == 37) {
            anyOf(workersIn(WorkerState.LEASING)).ifPresent(id -> report(each -> each.workerDelayed(id, "no node")));
        } else if (event == 38) {
            anyOf(workersIn(WorkerState.LEASING)).ifPresent(id -> report(each -> each.workerRefused(id, "quota")));
        } else {
            anyOf(workersIn(WorkerState.READY)).ifPresent(id -> report(each -> each.workerOutdated(id)));
        }
    }

    private JobSpec randomJob(String id) {
        int tasks = random.nextInt(1, 9);
        return Fixtures.job(id, tasks, random.nextInt(1, 20))
                .minTasks(random.nextInt(4) == 0 ? Integer.valueOf(random.nextInt(1, tasks + 1)) : null)
                .queue(pick("default", "default", "other"))
                .priority(random.nextInt(3))
                .preemptible(random.nextInt(4) == 0)
                .checkpoint(random.nextBoolean())
                .gracePeriod(Duration.ofSeconds(1))
                .deadline(random.nextInt(10) == 0 ? Deadline.after(Duration.ofSeconds(random.nextInt(30))) : null)
                .build();
    }

    private void report(Consumer<Scheduler> input) {
        input.accept(deciding);
        input.accept(skipping);
    }

    private Stream<JobRecord> jobsIn(JobState state) {
        return deciding.unfinishedJobs().filter(job -> job.state() == state);
    }

    private Stream<String> workersIn(WorkerState state) {
        return deciding.leasedWorkers()
                .filter(worker -> worker.state() == state)
                .map(WorkerRecord::id);
    }

    private <T> Optional<T> anyOf(Stream<T> choices) {
        List<T> all = choices.toList();
        return all.isEmpty() ? Optional.empty() : Optional.of(all.get(random.nextInt(all.size())));
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
