package io.muster.dispatcher.state;

import io.muster.api.job.JobSelection;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tests jobs against a selection. Listings and actions share it, so a listing shows what an action would choose from. */
public record JobFilter(JobSelection selection, Jobs jobs) implements Predicate<JobRecord> {
    @Override
    public boolean test(JobRecord job) {
        Submission submission = job.submission();
        return (matches(selection.pool(), submission.pool()) || matches(selection.pool(), job.pool()))
                && matches(selection.queue(), submission.queue())
                && matches(selection.user(), submission.user())
                && selection.matchesNameAndLabels(job.spec())
                && (selection.state().isEmpty() || selection.state().contains(jobs.stateOf(job)));
    }

    private static boolean matches(@Nullable String wanted, String value) {
        return wanted == null || wanted.equals(value);
    }
}
