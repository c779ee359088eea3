package io.muster.simulator;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import org.jspecify.annotations.Nullable;

/**
 * A job of a workload. Its run time is known to the simulated workers alone, never to the scheduler.
 *
 * @param wishes what else its owner said, such as an estimate; its width and pool do not count
 */
public record Arrival(String id, long submit, long runTime, int tasks, JobSpec wishes) {
    private static final JobSpec NO_WISHES =
            JobSpec.builder(JobCommand.shell("simulated")).build();

    public Arrival(String id, long submit, long runTime, int tasks) {
        this(id, submit, runTime, tasks, NO_WISHES);
    }

    /** With an estimate, unless that is 0 or less, and the name under which estimates are corrected. */
    public Arrival estimated(long estimate, @Nullable String name) {
        return estimate <= 0
                ? this
                : new Arrival(
                        id,
                        submit,
                        runTime,
                        tasks,
                        wishes.toBuilder()
                                .estimate(Micros.toDuration(estimate))
                                .name(name)
                                .build());
    }
}
