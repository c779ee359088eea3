package io.muster.slurm.submit;

import static java.util.Objects.requireNonNull;

import io.muster.api.job.ArrayIndexes;
import io.muster.api.job.JobSpec;
import io.muster.slurm.command.Arguments;
import io.muster.slurm.job.BatchDetails;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The SLURM_ variables that are known when a job is submitted. */
final class SubmitVariables {
    /** A job has each of these only if it was given the flag. */
    private static final Map<String, String> BY_FLAG = Map.ofEntries(
            Map.entry("cpus-per-task", "SLURM_CPUS_PER_TASK"),
            Map.entry("ntasks-per-node", "SLURM_NTASKS_PER_NODE"),
            Map.entry("ntasks-per-gpu", "SLURM_NTASKS_PER_GPU"),
            Map.entry("cpus-per-gpu", "SLURM_CPUS_PER_GPU"),
            Map.entry("gpus", "SLURM_GPUS"),
            Map.entry("gpus-per-node", "SLURM_GPUS_PER_NODE"),
            Map.entry("gpus-per-task", "SLURM_GPUS_PER_TASK"),
            Map.entry("gpu-bind", "SLURM_GPU_BIND"),
            Map.entry("distribution", "SLURM_DISTRIBUTION"),
            Map.entry("dependency", "SLURM_JOB_DEPENDENCY"),
            Map.entry("export", "SLURM_EXPORT_ENV"));

    private static final Map<String, String> BY_MEMORY_FLAG =
            Map.of("mem", "SLURM_MEM_PER_NODE", "mem-per-cpu", "SLURM_MEM_PER_CPU", "mem-per-gpu", "SLURM_MEM_PER_GPU");

    private SubmitVariables() {}

    static Map<String, String> ofFlags(Arguments arguments, ResourceRequest request, NodeLayout layout) {
        Map<String, String> variables = new HashMap<>();
        BY_FLAG.forEach((flag, name) -> arguments.get(flag).ifPresent(value -> variables.put(name, value)));
        if (arguments.lastOf("ntasks", "ntasks-per-node", "ntasks-per-gpu").isPresent()
                || layout.tasks() > layout.allocation().nodes()) {
            variables.put("SLURM_NTASKS", Integer.toString(layout.tasks()));
            variables.put("SLURM_NPROCS", Integer.toString(layout.tasks()));
        }
        if (request.memory() > 0) {
            variables.put(BY_MEMORY_FLAG.get(request.memoryPer()), Long.toString(request.memory() >> 20));
        }
        if (request.overcommit()) {
            variables.put("SLURM_OVERCOMMIT", "1");
        }
        arguments
                .get("open-mode")
                .ifPresent(mode ->
                        variables.put("SLURM_OPEN_MODE", TaskFlags.of(arguments).appends() ? "a" : "t"));
        return variables;
    }

    static Map<String, String> ofJob(JobSpec job, BatchDetails details, Path submitFolder) {
        Map<String, String> variables = new HashMap<>(Map.of(
                "SLURM_CLUSTER_NAME", "muster",
                "SLURM_JOB_NAME", requireNonNull(job.name()),
                "SLURM_JOB_USER", details.login(),
                "SLURM_JOB_ACCOUNT", requireNonNull(job.queue()),
                "SLURM_JOB_PARTITION", requireNonNull(job.pool()),
                "SLURM_JOB_QOS", "normal",
                "SLURM_NODE_ALIASES", "(null)",
                "SLURM_PRIO_PROCESS", "0",
                "SLURM_SUBMIT_DIR", submitFolder.toString(),
                "SLURM_SUBMIT_HOST", details.submitHost()));
        if (job.reservation() != null) {
            variables.put("SLURM_JOB_RESERVATION", job.reservation());
        }
        if (job.array() != null) {
            ArrayIndexes indexes = job.array().indexes();
            int first = indexes.indexAt(0);
            int step = indexes.size() > 1 && indexes.rangeCount() == 1 ? indexes.indexAt(1) - first : 1;
            variables.put("SLURM_ARRAY_TASK_COUNT", Integer.toString(indexes.size()));
            variables.put("SLURM_ARRAY_TASK_MIN", Integer.toString(first));
            variables.put("SLURM_ARRAY_TASK_MAX", Integer.toString(indexes.indexAt(indexes.size() - 1)));
            variables.put("SLURM_ARRAY_TASK_STEP", Integer.toString(step));
        }
        return variables;
    }
}
