package io.muster.api.job;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Text;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads and validates an array's {@code speculate}, the share of worker time that copies of its stragglers may add. */
public final class SpeculationShare {
    /** A bare number could be a fraction or a percentage, so the sign is required. */
    private static final Pattern FORM = Pattern.compile("\\d{1,3}(\\.\\d{1,3})?%");

    private SpeculationShare() {}

    /** The share as a fraction, or 0 if the job asks for no copies. */
    public static double of(JobSpec job) {
        String share = job.speculate();
        return share == null ? 0 : parse(share);
    }

    public static double parse(String share) {
        double percent = FORM.matcher(share).matches() ? Double.parseDouble(share.replace("%", "")) : 0;
        check(
                percent > 0 && percent <= 100,
                "speculate",
                Text.quote(share) + " must be a percentage above 0 and up to 100, such as 10%");
        return percent / 100;
    }

    static void checkAll(JobSpec job) {
        if (of(job) > 0) {
            check(job.array() != null, "speculate", "needs an array, because an element is compared with its peers");
        }
    }

    /** Says which of the job's other fields rules out copies, if one does. */
    public static Optional<String> conflictIn(JobSpec job) {
        if (job.maxAttempts() == 1) {
            return Optional.of("maxAttempts: 1, which says that an element must not run twice");
        }
        if (job.checkpoint()) {
            return Optional.of("checkpoint, which an element and its copy would both write");
        }
        if (job.fewestTasks() < job.tasks()) {
            return Optional.of("minTasks, because the run times of elements of different widths cannot be compared");
        }
        if (job.reservation() != null) {
            return Optional.of("reservation, because a copy never takes reserved workers");
        }
        return Replication.isAskedBy(job) ? Optional.of("replicas, which are copies already") : Optional.empty();
    }
}
