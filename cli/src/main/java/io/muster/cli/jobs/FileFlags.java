package io.muster.cli.jobs;

import io.muster.api.job.JobSpec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code muster run} for the files that a job starts with and leaves. */
final class FileFlags {
    @Option(
            names = "--upload",
            paramLabel = "DIR",
            description = "Start each task in a copy of this folder, or of the upload with this digest.")
    @Nullable
    String upload;

    @Option(
            names = "--outputs",
            paramLabel = "PATH",
            // A comma between braces is part of a glob.
            split = ",(?![^{]*})",
            splitSynopsisLabel = ",",
            description = "A path or glob to keep from each task, for 'muster download'.")
    List<String> outputs = new ArrayList<>();

    @Option(
            names = "--inputs",
            paramLabel = "ID",
            split = ",",
            description = "A job of --after whose outputs the tasks get, in inputs/ID.")
    List<String> inputs = new ArrayList<>();

    @Option(names = "--checkpoint", description = "Carry $MUSTER_CHECKPOINT_DIR from one attempt to the next.")
    boolean checkpoint;

    void applyTo(JobSpec.Builder job) {
        job.upload(upload).outputs(outputs).inputs(inputs).checkpoint(checkpoint);
    }
}
