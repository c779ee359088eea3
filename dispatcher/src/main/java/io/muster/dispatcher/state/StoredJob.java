package io.muster.dispatcher.state;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.job.JobSpec;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Submission;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * A job, and where the output of each of its attempts lies.
 *
 * @param weight about how many bytes of heap it takes
 */
public record StoredJob(JobRecord record, List<OutputRange> outputs, long weight) {
    private static final int JOB_BYTES = 1000;
    private static final int TEXT_BYTES = 64;
    private static final int SEAT_BYTES = 100;

    static StoredJob of(Submission submission) {
        return new StoredJob(JobRecord.of(submission), List.of(), weightOf(submission.spec()));
    }

    public static long weightOf(JobSpec spec) {
        Stream<String> texts = Stream.of(
                        spec.command().argv(),
                        spec.secrets(),
                        spec.after(),
                        spec.afterAny(),
                        spec.env().keySet(),
                        spec.env().values(),
                        spec.labels().keySet(),
                        spec.labels().values(),
                        List.of(
                                requireNonNullElse(spec.name(), ""),
                                requireNonNullElse(spec.workdir(), ""),
                                requireNonNullElse(spec.image(), "")))
                .flatMap(Collection::stream);
        return JOB_BYTES
                + (long) SEAT_BYTES * spec.tasks()
                + texts.filter(text -> !text.isEmpty())
                        .mapToLong(text -> TEXT_BYTES + text.length())
                        .sum();
    }

    public long arrival() {
        return record.submission().arrival();
    }

    StoredJob with(AttemptRecord attempt, OutputRange output) {
        if (attempt.number() > outputs.size() + 1) {
            // Compaction has taken the earlier attempts of a job whose tombstone is still to come.
            return this;
        }
        List<OutputRange> changed = new ArrayList<>(outputs.subList(0, attempt.number() - 1));
        changed.add(output);
        boolean isRetry = attempt.number() > Math.max(1, outputs.size());
        return new StoredJob(
                record.with(attempt),
                List.copyOf(changed),
                weight + (isRetry ? (long) SEAT_BYTES * attempt.seats().size() : 0));
    }

    StoredJob ended(Outcome outcome, long at) {
        return new StoredJob(record.ended(outcome, at), outputs, weight);
    }
}
