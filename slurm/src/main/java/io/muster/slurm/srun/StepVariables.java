package io.muster.slurm.srun;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.muster.slurm.command.Arguments;
import io.muster.slurm.step.Allocation;
import io.muster.slurm.step.Export;
import io.muster.slurm.step.StepGrant;
import io.muster.slurm.step.StepLaunch;
import io.muster.slurm.submit.ResourceRequest;
import io.muster.slurm.submit.TaskFlags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Tells a step's tasks their ranks and their GPUs. */
record StepVariables(Arguments arguments, StepGrant grant, List<String> jobNodes) {
    Map<String, String> ofStep(Map<String, String> environment) {
        Map<String, String> variables = Export.select(arguments.get("export").orElse("ALL"), environment);
        List<StepGrant.Share> shares = grant.shares();
        String nodes = Integer.toString(shares.size());
        String tasks = Integer.toString(taskCount());
        String tasksPerNode = Allocation.compact(
                shares.stream().map(share -> share.tasks().size()).toList());
        variables.put("SLURM_STEP_ID", Integer.toString(grant.step()));
        variables.put("SLURM_STEPID", Integer.toString(grant.step()));
        variables.put("SLURM_STEP_NODELIST", shares.stream().map(this::nameOf).collect(joining(",")));
        variables.put("SLURM_STEP_NUM_NODES", nodes);
        variables.put("SLURM_STEP_NUM_TASKS", tasks);
        variables.put("SLURM_STEP_TASKS_PER_NODE", tasksPerNode);
        // srun almost always runs on the first node, and programs take this address for that of their rank 0.
        variables.put("SLURM_LAUNCH_NODE_IPADDR", environment.getOrDefault("SLURMD_NODENAME", jobNodes.get(0)));
        variables.put("SLURM_SRUN_COMM_HOST", environment.getOrDefault("SLURMD_NODENAME", jobNodes.get(0)));
        if (!arguments.has("preserve-env")) {
            variables.put("SLURM_NNODES", nodes);
            variables.put("SLURM_NTASKS", tasks);
            variables.put("SLURM_NPROCS", tasks);
            variables.put("SLURM_TASKS_PER_NODE", tasksPerNode);
        }
        arguments.get("cpus-per-task").ifPresent(cpus -> variables.put("SLURM_CPUS_PER_TASK", cpus));
        arguments.get("job-name").ifPresent(name -> variables.put("SLURM_JOB_NAME", name));
        if (arguments.has("unbuffered")) {
            // Slurm unbuffers the output by giving the task a terminal.
            variables.put("PYTHONUNBUFFERED", "1");
        }
        return variables;
    }

    /** Returns the first worker's own variables that neither the script nor {@code --export} has changed. */
    Set<String> fromWorker(Map<String, String> ofSrun, Map<String, String> ofStep) {
        return grant.workerVariables().entrySet().stream()
                .filter(own -> own.getValue().equals(ofStep.getOrDefault(own.getKey(), ofSrun.get(own.getKey()))))
                .map(Map.Entry::getKey)
                .collect(toSet());
    }

    /** The place counts among the step's nodes. */
    List<StepLaunch.Task> tasksOn(int place, int gpusPerTask) {
        StepGrant.Share share = grant.shares().get(place);
        int tasksPerGpu = ResourceRequest.count(arguments, "ntasks-per-gpu");
        int bound = requireNonNullElse(TaskFlags.of(arguments).gpusPerTask(), tasksPerGpu > 0 ? 1 : gpusPerTask);
        int sharers = Math.max(1, tasksPerGpu);
        List<StepLaunch.Task> tasks = new ArrayList<>();
        for (int id : share.tasks()) {
            Map<String, String> variables = new HashMap<>(Map.of(
                    "SLURM_PROCID", Integer.toString(id),
                    "SLURM_LOCALID", Integer.toString(tasks.size()),
                    "SLURM_NODEID", Integer.toString(place),
                    "SLURM_GTIDS", share.tasks().stream().map(String::valueOf).collect(joining(",")),
                    "SLURM_CPUS_ON_NODE", Integer.toString(share.cpus())));
            if (!share.gpus().isEmpty()) {
                variables.put(
                        "SLURM_GPUS_ON_NODE", Integer.toString(share.gpus().size()));
            }
            tasks.add(new StepLaunch.Task(id, variables, gpusOf(share.gpus(), tasks.size() / sharers, bound)));
        }
        return tasks;
    }

    int taskCount() {
        return grant.shares().stream().mapToInt(share -> share.tasks().size()).sum();
    }

    String nameOf(StepGrant.Share share) {
        return jobNodes.get(share.node());
    }

    private static List<Integer> gpusOf(List<Integer> ofNode, int localId, int bound) {
        return bound == 0 || ofNode.isEmpty()
                ? ofNode
                : IntStream.range(localId * bound, (localId + 1) * bound)
                        .mapToObj(next -> ofNode.get(next % ofNode.size()))
                        .distinct()
                        .toList();
    }
}
