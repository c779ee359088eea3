package io.muster.api.job;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Names;
import io.muster.api.Text;
import io.muster.api.files.Digests;
import java.nio.file.FileSystems;
import java.util.List;
import java.util.regex.PatternSyntaxException;

/** Validates the fields of a new job that name files. Whether those files exist is for the service to say. */
final class FileRules {
    private static final int MAX_PATTERNS = 100;
    private static final int MAX_INPUTS = 1000;

    /** Matching a name backtracks at each star, so many stars would keep an agent busy without end. */
    private static final int MAX_STARS_IN_A_NAME = 4;

    private FileRules() {}

    static void checkAll(JobSpec job) {
        if (job.upload() != null) {
            checkUpload(job.upload());
            String workdir = job.workdir();
            check(
                    workdir == null || workdir.startsWith("/") || !goesUp(workdir),
                    "workdir",
                    "must not hold '..', since it is a path in the upload");
        }
        if (!job.outputs().isEmpty()) {
            check(job.outputs().size() <= MAX_PATTERNS, "outputs", "is past the limit of 100 patterns");
            job.outputs().forEach(FileRules::checkPattern);
        }
        if (!job.inputs().isEmpty()) {
            check(job.inputs().size() <= MAX_INPUTS, "inputs", "is past the limit of 1,000 jobs");
            for (String id : job.inputs()) {
                Names.check("inputs", id);
                check(
                        job.after().contains(id) || job.afterAny().contains(id),
                        "inputs",
                        "names " + Text.quote(id) + ", which must also be in after or afterAny");
            }
        }
    }

    /** A path is valid here, because the command reads job files too. It sends the folder, and then its digest. */
    private static void checkUpload(String upload) {
        check(!upload.isBlank() && !upload.contains("\0"), "upload", "must be a folder's path or a digest");
        if (upload.startsWith(Digests.PREFIX)) {
            Digests.check("upload", upload);
        }
    }

    private static void checkPattern(String pattern) {
        check(!pattern.isBlank() && !pattern.contains("\0"), "outputs", "has an item that is not a path");
        String quoted = Text.quote(pattern);
        check(
                !pattern.startsWith("/") && !goesUp(pattern),
                "outputs",
                quoted + " leads out of the task's working folder; give a relative path without '..'");
        JobRules.checkPath("outputs", "a path", pattern);
        for (String name : pattern.split("/", -1)) {
            check(
                    name.chars().filter(character -> character == '*').count() <= MAX_STARS_IN_A_NAME,
                    "outputs",
                    quoted + " is past the limit of 4 stars in one name");
            try {
                FileSystems.getDefault().getPathMatcher("glob:" + name);
            } catch (PatternSyntaxException e) {
                check(false, "outputs", quoted + " is not a glob: " + e.getDescription() + " in " + Text.quote(name));
            }
        }
    }

    private static boolean goesUp(String path) {
        return List.of(path.split("/")).contains("..");
    }
}
