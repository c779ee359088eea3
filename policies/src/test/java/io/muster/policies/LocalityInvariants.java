package io.muster.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.JobState;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.status.PendingStatus;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.LocalityMode;
import io.muster.settings.PoolSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Checks the waits for workers that hold a job's files, by what the jobs' users are told. */
final class LocalityInvariants {
    private record Seen(long at, String bound) {}

    private final Map<String, Seen> firstSeen = new HashMap<>();
    private final Map<String, String> held = new HashMap<>();
    private long version;

    void report(Scheduler scheduler, String worker, String parts) {
        held.put(worker, parts);
        CachedFiles.report(worker, ++version, parts, CachedFiles.RATE).accept(scheduler);
    }

    void check(Scheduler scheduler, PoolSettings pool, Collection<JobRecord> jobs, long wakeAt) {
        if (pool.backfill().locality() == LocalityMode.OFF) {
            return;
        }
        PoolStatus status = scheduler.poolStatus(pool.name());
        for (JobRecord job : jobs) {
            if (job.state() == JobState.QUEUED
                    && job.pool().equals(pool.name())
                    && job.spec().upload() != null) {
                PoolStatus.Wait wait = status.explain(
                        job.submission(), PendingStatus.onArrival(job.spec().fewestTasks()), worker -> true);
                if (wait.reason() == PoolStatus.Reason.LOCALITY) {
                    assertThat(pool.backfill().locality()).isEqualTo(LocalityMode.WAIT);
                    checkWait(job, wait.message(), scheduler.counters().time(), wakeAt);
                }
            }
        }
    }

    private void checkWait(JobRecord job, String message, long now, long wakeAt) {
        String upload = job.spec().upload();
        String bound = message.substring(message.indexOf("at most"));
        Seen first = firstSeen.computeIfAbsent(job.id() + " " + job.attempts().size(), attempt -> new Seen(now, bound));
        assertThat(bound).as("the bound of a wait for files is never renewed").isEqualTo(first.bound);
        assertThat(wakeAt)
                .as("a wait for files ends within the time that fetching them takes")
                .isLessThanOrEqualTo(first.at + upload.length() * CachedFiles.PART_TIME)
                .isGreaterThanOrEqualTo(now);
        assertThat(held.getOrDefault(message.split("[ ,]", -1)[3], "").chars())
                .as("the awaited worker holds some of the files")
                .anyMatch(part -> upload.indexOf(part) >= 0);
        assertThat(job.spec().deadline()).isNull();
    }
}
