package io.muster.dispatcher.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.Submission;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link Submission}. */
record StoredSubmission(
        long arrival,
        StoredJobSpec spec,
        String user,
        long at,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Element element) {
    record Element(String array, long arrayArrival, int index, long createdAt) {
        static Element of(Submission.Element element) {
            return new Element(element.array(), element.arrayArrival(), element.index(), element.createdAt());
        }

        Submission.Element toElement() {
            return new Submission.Element(array, arrayArrival, index, createdAt);
        }
    }

    static StoredSubmission of(Submission submission) {
        return new StoredSubmission(
                submission.arrival(),
                StoredJobSpec.of(submission.spec()),
                submission.user(),
                submission.at(),
                submission.element() == null ? null : Element.of(submission.element()));
    }

    Submission toSubmission() {
        JobSpec job = spec.toSpec();
        return new Submission(arrival, job, user, at, job, null, element == null ? null : element.toElement());
    }
}
