package io.muster.api.document;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Knows what Slurm, PBS, Kubernetes, Kueue, Volcano, SkyPilot, Ray and AWS Batch call the parts of a job. A suggestion
 * based on spelling alone would lead from many of their words to the wrong field.
 */
public final class OtherSchedulerTerms {
    /** Maps each of their words to Muster's field. */
    private static final Map<String, String> FIELD_BY_WORD = byWord(Map.ofEntries(
            Map.entry("id", "jobId submissionId"),
            Map.entry("name", "jobName generateName"),
            Map.entry(
                    "tasks",
                    "nodes node numNodes nnodes nodeCount ntasks numTasks taskCount replicas parallelism workers"
                            + " numWorkers worldSize ranks np size width"),
            Map.entry("minTasks", "minAvailable minMember minCount minReplicas minNodes"),
            Map.entry("processesPerTask", "ntasksPerNode tasksPerNode nprocPerNode slotsPerWorker"),
            Map.entry("mounts", "volumes volumeMounts"),
            Map.entry("stopSignal", "signal"),
            Map.entry("command", "cmd run script entrypoint args arguments argv exec executable program wrap"),
            Map.entry("env", "envs environment envVars export variables vars"),
            Map.entry("workdir", "chdir cwd dir directory workingDir workingDirectory"),
            Map.entry("pool", "partition cluster nodePool nodeSelector"),
            Map.entry("queue", "account queueName localQueue jobQueue team"),
            Map.entry("image", "imageId imageUri container containerImage docker dockerImage"),
            Map.entry(
                    "timeLimit",
                    "time timeout walltime maxTime maxRuntime maxRunDuration activeDeadlineSeconds"
                            + " maximumExecutionTimeSeconds attemptDurationSeconds"),
            Map.entry("gracePeriod", "terminationGracePeriodSeconds killWait"),
            Map.entry("retries", "retry maxRetry maxRetries backoffLimit retryStrategy maxRestarts"),
            Map.entry("maxAttempts", "attempts"),
            Map.entry("labels", "tags annotations comment"),
            Map.entry("priority", "priorityClass priorityClassName"),
            Map.entry("after", "dependsOn depends depend dependency dependencies needs afterok")));

    /** Maps each word for which Muster has no field to advice on what to do instead. */
    private static final Map<String, String> ADVICE_BY_WORD = byWord(Map.of(
            "say what each task needs in resources, and Muster chooses the worker",
            "requests limits constraint exclusive instanceType diskSize useSpot memPerCpu",
            "use an array, such as 0-199, to run a job many times",
            "arrayProperties completions",
            "Muster keeps the output, and 'muster logs' prints it; to keep files, use outputs",
            "output error stdout stderr",
            "Muster installs nothing; use an image, and send your own files with upload",
            "setup fileMounts",
            "Muster reads its own job format, not a Kubernetes manifest",
            "apiVersion kind metadata spec template containers"));

    /** Maps each word for a resource to its field within {@code resources}. */
    private static final Map<String, String> RESOURCE_BY_WORD = byWord(Map.of(
            "cpu", "cpu cpus ncpus numCpus vcpus cores cpusPerTask",
            "memory", "memory mem ram",
            "gpu", "gpu gpus numGpus gpusPerNode gpusPerTask gres accelerators nvidia.com/gpu",
            "gpuType", "gpuType acceleratorType"));

    private OtherSchedulerTerms() {}

    /** Returns advice on a word that stands within {@code resources}. */
    public static Optional<String> adviceOnResource(String word) {
        return Optional.ofNullable(RESOURCE_BY_WORD.get(Spelling.normalize(word)))
                .map(Spelling::didYouMean);
    }

    /**
     * Returns advice if the word belongs to another scheduler.
     *
     * @param spell turns a field's name into what the user should type, such as a flag
     */
    public static Optional<String> advice(String word, UnaryOperator<String> spell) {
        String normalized = Spelling.normalize(word);
        return Optional.ofNullable(FIELD_BY_WORD.get(normalized))
                .or(() -> Optional.ofNullable(RESOURCE_BY_WORD.get(normalized)).map(field -> "resources." + field))
                .map(field -> Spelling.didYouMean(spell.apply(field)))
                .or(() -> Optional.ofNullable(ADVICE_BY_WORD.get(normalized)));
    }

    private static Map<String, String> byWord(Map<String, String> wordsByMeaning) {
        Map<String, String> meanings = new HashMap<>();
        wordsByMeaning.forEach((meaning, words) -> {
            for (String word : words.split(" ", -1)) {
                meanings.put(Spelling.normalize(word), meaning);
            }
        });
        return Map.copyOf(meanings);
    }
}
