package io.muster.cli.jobs;

import static java.util.stream.Collectors.joining;

import io.muster.api.InvalidInputException;
import io.muster.api.job.JobPage;
import io.muster.api.job.JobSelection;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.client.ApiClient;
import io.muster.client.ApiResponse;
import io.muster.client.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the jobs of a selection, page by page. */
final class JobListing {
    /** The history may match millions of jobs, which this command could not hold. */
    private static final int MAX_ARCHIVED_JOBS = 100_000;

    private JobListing() {}

    /** Returns at most {@code limit} jobs, with a cursor if there may be more. */
    static JobPage read(ApiClient client, Endpoint listing, JobSelection selection, int limit) {
        Endpoint endpoint = narrow(listing, selection);
        List<JobView> jobs = new ArrayList<>();
        String cursor = null;
        long archived = 0;
        do {
            ApiResponse<JobPage> response = client.exchange(
                    endpoint.withParam("limit", limit - jobs.size()).withParam("cursor", cursor), null, JobPage.class);
            JobPage page = response.body();
            if (page.items().isEmpty() && !response.warnings().isEmpty()) {
                // The warning names an unknown pool or queue, which an empty table would hide.
                throw new InvalidInputException(String.join("; ", response.warnings()));
            }
            // A service of release 0.1.0 ignores the name and the labels.
            page.items().stream()
                    .filter(job -> selection.matchesNameAndLabels(job.spec()))
                    .forEach(jobs::add);
            cursor = page.next();
            archived += page.items().stream().filter(JobView::archived).count();
            if (cursor != null && archived >= MAX_ARCHIVED_JOBS && jobs.size() < limit) {
                throw new InvalidInputException(
                        "the matching jobs of the history are past the limit of 100,000; narrow the search, or give --limit");
            }
        } while (cursor != null && jobs.size() < limit);
        return new JobPage(jobs, cursor);
    }

    /** The newest job of the selection that is only in the history. */
    static Optional<JobView> firstArchived(ApiClient client, JobSelection selection) {
        Endpoint endpoint = narrow(Endpoint.of("jobs").withParam("archived", true), selection);
        String cursor = null;
        do {
            JobPage page = client.get(endpoint.withParam("cursor", cursor), JobPage.class);
            Optional<JobView> found =
                    page.items().stream().filter(JobView::archived).findFirst();
            if (found.isPresent()) {
                return found;
            }
            cursor = page.next();
        } while (cursor != null);
        return Optional.empty();
    }

    private static Endpoint narrow(Endpoint listing, JobSelection selection) {
        String states = selection.state().stream().map(JobState::name).collect(joining(","));
        Endpoint endpoint = listing.withParam("state", states.isEmpty() ? null : states)
                .withParam("name", selection.name())
                .withParam("pool", selection.pool())
                .withParam("queue", selection.queue())
                .withParam("user", selection.user());
        for (Map.Entry<String, String> label : selection.labels().entrySet()) {
            endpoint = endpoint.withParam("label", label.getKey() + "=" + label.getValue());
        }
        return endpoint;
    }
}
