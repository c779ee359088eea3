package io.muster.simulator.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.Micros;
import io.muster.api.files.Digests;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Resources;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A job to simulate, with its times in microseconds. Only the simulated workers know its run time; the scheduler never
 * sees it.
 *
 * @param runTime with all its tasks; an elastic job takes longer with fewer
 * @param spec the job's other fields, such as its estimate; the number of tasks and the pool in it are ignored
 * @param element set if the job is replayed as an element of an array. Those of one array must be next to each other
 * @param uploadBytes the size of the spec's upload, or 0. The run time does not include fetching it
 */
public record WorkloadJob(
        String id,
        long submitTime,
        long runTime,
        int tasks,
        JobSpec spec,
        @Nullable Element element,
        long uploadBytes) {
    private static final JobSpec DEFAULT_SPEC =
            JobSpec.builder(JobCommand.shell("simulated")).build();

    /** Where an element belongs. {@code limit} is the most elements of its array that may run at once. */
    public record Element(String array, int index, @Nullable Integer limit) {}

    public WorkloadJob(String id, long submitTime, long runTime, int tasks, JobSpec spec) {
        this(id, submitTime, runTime, tasks, spec, null, 0);
    }

    public WorkloadJob(String id, long submitTime, long runTime, int tasks) {
        this(id, submitTime, runTime, tasks, DEFAULT_SPEC);
    }

    /** Returns a copy that arrives with its array. If the element began to wait later than that, it still does. */
    public WorkloadJob asElement(Element place, long arraySubmitTime) {
        JobSpec waiting = spec.startAfter() == null && submitTime > arraySubmitTime
                ? spec.toBuilder()
                        .startAfter(Deadline.at(Micros.toInstant(submitTime)))
                        .buildUnchecked()
                : spec;
        return new WorkloadJob(id, arraySubmitTime, runTime, tasks, waiting, place, uploadBytes);
    }

    /** Returns a copy whose array allows this share for speculative copies, or with null none. */
    public WorkloadJob withSpeculation(@Nullable String share) {
        return Objects.equals(share, spec.speculate())
                ? this
                : new WorkloadJob(
                        id,
                        submitTime,
                        runTime,
                        tasks,
                        spec.toBuilder().speculate(share).buildUnchecked(),
                        element,
                        uploadBytes);
    }

    public int fewestTasks() {
        return requireNonNullElse(spec.minTasks(), tasks);
    }

    /** Returns a copy that asks for these resources for each task, and is elastic if {@code minTasks} is given. */
    public WorkloadJob withRequest(Resources resources, @Nullable Integer minTasks) {
        return new WorkloadJob(
                id,
                submitTime,
                runTime,
                tasks,
                spec.toBuilder()
                        .resources(resources.isEmpty() ? null : resources)
                        .minTasks(minTasks)
                        .buildUnchecked(),
                element,
                uploadBytes);
    }

    /** Returns a copy whose tasks fetch these files. Jobs share them if the name and the size are the same. */
    public WorkloadJob withUpload(String name, long bytes) {
        JobSpec uploading = spec.toBuilder()
                .upload(Digests.of((bytes + " " + name).getBytes(UTF_8)))
                .buildUnchecked();
        return new WorkloadJob(id, submitTime, runTime, tasks, uploading, element, bytes);
    }

    /** Returns the job that does the same work with exactly this many tasks. */
    public WorkloadJob withFixedWidth(int width) {
        return new WorkloadJob(
                id,
                submitTime,
                runTimeWith(width),
                width,
                spec.toBuilder()
                        .minTasks(null)
                        .estimate(
                                spec.estimate() == null
                                        ? null
                                        : spec.estimate().multipliedBy(tasks).dividedBy(width))
                        .buildUnchecked(),
                element,
                uploadBytes);
    }

    public long runTimeWith(int width) {
        return width == tasks ? runTime : Math.round((double) runTime * tasks / width);
    }

    /**
     * Returns a copy with a run-time estimate, or this job if the estimate is not positive. The scheduler corrects the
     * estimates of jobs that share a {@code name}.
     */
    public WorkloadJob withEstimate(long estimate, @Nullable String name) {
        return estimate <= 0
                ? this
                : new WorkloadJob(
                        id,
                        submitTime,
                        runTime,
                        tasks,
                        spec.toBuilder()
                                .estimate(Micros.toDuration(estimate))
                                .name(name)
                                .build(),
                        element,
                        uploadBytes);
    }
}
