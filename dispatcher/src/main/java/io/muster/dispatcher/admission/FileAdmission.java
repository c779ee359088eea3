package io.muster.dispatcher.admission;

import static java.util.Objects.requireNonNull;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.files.Digests;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.state.FileIndex;
import io.muster.dispatcher.state.FileRecord;
import java.util.function.Function;

/** Refuses a new job whose files it could not get. It runs on the scheduler thread, as does the expiry of files. */
public final class FileAdmission {
    private FileAdmission() {}

    /** {@code dependencies} finds each job that this one waits for. */
    public static void check(JobSpec job, FileIndex files, Function<String, JobSpec> dependencies) {
        String upload = job.upload();
        if (upload != null) {
            checkUpload(job, upload, files);
        }
        for (String id : job.inputs()) {
            checkInput(job, dependencies.apply(id));
        }
    }

    private static void checkUpload(JobSpec job, String upload, FileIndex files) {
        if (!Digests.isValid(upload)) {
            throw new InvalidInputException("the upload of job " + job.id() + " is " + Text.quote(upload)
                    + ", but the service needs a digest; muster upload stores a folder and prints its digest");
        }
        if (files.folder(new FileRecord.Name(requireNonNull(job.queue()), upload))
                .isEmpty()) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_UPLOAD,
                    "job " + job.id() + " names the upload " + upload + ", which queue " + job.queue()
                            + " does not have; it may have expired, so upload the folder to that queue again");
        }
    }

    private static void checkInput(JobSpec job, JobSpec source) {
        String takes = "job " + job.id() + " takes inputs from job " + source.id();
        if (!requireNonNull(job.queue()).equals(source.queue())) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    takes + " of queue " + source.queue() + ", but queue " + job.queue() + " reads only its own files");
        }
        if (source.outputs().isEmpty()) {
            throw new InvalidInputException(takes + ", which has no outputs");
        }
    }
}
