package io.muster.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files that a task starts with, and those that its agent must save through the {@link AgentFileRoutes}.
 *
 * @param queue the queue that owns them. An agent must not give what it has cached for one queue to another
 * @param upload the digest of the manifest of the folder that the task starts in
 * @param inputs the ids of the jobs whose outputs the task starts with
 * @param outputs the patterns of the files to keep
 * @param checkpoint whether the task has a folder that is carried from one attempt to the next
 * @param checkpointIntervalMicros how often the agent saves that folder while the task runs
 * @param maxBytes the limit on the size of a saved folder, as an archive and unpacked
 * @param maxFiles the limit on the number of files in a saved folder
 * @param compared whether the outputs are compared with those of other machines
 */
public record TaskFiles(
        String queue,
        @Nullable String upload,
        List<String> inputs,
        List<String> outputs,
        boolean checkpoint,
        long checkpointIntervalMicros,
        long maxBytes,
        long maxFiles,
        boolean compared) {}
