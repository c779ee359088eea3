package io.muster.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.job.SpeculationShare;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.status.Change;
import io.muster.policies.status.Decisions;
import io.muster.settings.SchedulerSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks speculative copies against the attempts of all their array's elements, which it adds up itself. */
final class SpeculationInvariants {
    private final Map<String, JobSpec> arrays = new HashMap<>();
    private final Map<String, Map<String, JobRecord>> elements = new HashMap<>();

    /** Lets an array speculate where it may. Its elements become narrow, so that workers are left over for copies. */
    static JobSpec speculating(JobSpec job, int number, SchedulerSettings settings) {
        if (job.array() == null || number % 3 == 2) {
            return job;
        }
        JobSpec changed = job.toBuilder()
                .tasks(Math.min(job.fewestTasks(), 1 + number % 2))
                .minTasks(null)
                .checkpoint(false)
                .speculate(number % 3 == 0 ? "100%" : "25%")
                .build();
        boolean isAccepted = SpeculationShare.conflictIn(changed).isEmpty()
                && settings.poolsOf(job.pool()).stream()
                        .noneMatch(pool -> pool.policy().isEarlyBinding());
        return isAccepted ? changed : job;
    }

    void follow(Decisions decisions, long now) {
        for (Change change : decisions.changes()) {
            if (change instanceof Change.OfJob ofJob) {
                follow(ofJob.step(), ofJob.job());
            }
        }
        arrays.forEach((id, array) -> {
            if (elementsOf(id).stream().anyMatch(SpeculationInvariants::runsTwice)) {
                assertThat(decisions.wakeAt()).as("the next look at the share").isLessThan(Micros.NEVER);
                theShareHolds(array, now);
                theShareHolds(array, decisions.wakeAt());
            }
        });
    }

    private void follow(Change.JobStep step, JobRecord job) {
        if (job.spec().speculate() != null) {
            arrays.put(job.id(), job.spec());
        }
        String array = job.submission().element() == null
                ? null
                : job.submission().element().array();
        if (!arrays.containsKey(array)) {
            return;
        }
        elements.computeIfAbsent(array, absent -> new HashMap<>()).put(job.id(), job);
        assertThat(job.latestAttempts()).as("an attempt has one copy").hasSizeLessThanOrEqualTo(2);
        assertThat(job.attempts()).filteredOn(AttemptRecord::hasWon).hasSizeLessThanOrEqualTo(1);
        if (step == Change.JobStep.ENDED) {
            assertThat(job.runningAttempts()).as("no copy outlives its job").isEmpty();
            assertThat(job.winner().isPresent() || job.state() != JobState.SUCCEEDED)
                    .isTrue();
            assertThat(job.winner().isEmpty() || job.state() != JobState.FAILED).isTrue();
        }
        Integer limit = arrays.get(array).array().limit();
        if (limit != null) {
            assertThat(elementsOf(array).stream().flatMap(element -> element.runningAttempts().stream()))
                    .as("copies count toward the limit")
                    .hasSizeLessThanOrEqualTo(limit);
        }
    }

    private static boolean runsTwice(JobRecord element) {
        return element.runningAttempts().stream()
                        .filter(attempt -> attempt.outcome() == null)
                        .count()
                > 1;
    }

    private void theShareHolds(JobSpec array, long time) {
        long busy = 0;
        long duplicated = 0;
        for (JobRecord element : elementsOf(array.id())) {
            for (AttemptRecord attempt : element.attempts()) {
                long end = Math.min(time, attempt.endedAt());
                for (TaskPlacement task : attempt.placements()) {
                    busy += Math.min(end, task.lostAt()) - attempt.startedAt();
                    if (attempt.isCopy()) {
                        long originalEnd =
                                element.attempts().get(attempt.number() - 2).endedAt();
                        duplicated += Math.max(0, Math.min(end, originalEnd) - attempt.startedAt());
                    }
                }
            }
        }
        assertThat((double) duplicated)
                .as("the time of the copies of %s", array.id())
                .isLessThanOrEqualTo(SpeculationShare.of(array) * (busy - duplicated));
    }

    private List<JobRecord> elementsOf(String array) {
        return List.copyOf(elements.getOrDefault(array, Map.of()).values());
    }
}
