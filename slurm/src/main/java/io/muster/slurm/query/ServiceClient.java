package io.muster.slurm.query;

import static java.util.stream.Collectors.joining;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Refusal;
import io.muster.api.job.JobPage;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.client.ApiClient;
import io.muster.client.Endpoint;
import io.muster.slurm.command.SlurmFailure;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Calls the service. It waits for one that is restarting, and then fails, so that an outage never looks like a listing
 * without jobs. The client warns of an answer that is stale or incomplete.
 */
public record ServiceClient(ApiClient client) {
    public static final int PAGE_SIZE = 1000;
    private static final Duration MAX_OUTAGE = Duration.ofSeconds(20);

    public <T> T get(Endpoint endpoint, Class<T> type) {
        return patiently(() -> client.get(endpoint, type));
    }

    /** The request may arrive twice. */
    public <T> T post(Endpoint endpoint, Object request, Class<T> type) {
        return patiently(() -> client.post(endpoint, Json.write(request), type));
    }

    /** Finds a job among the retained ones or in the history. */
    public Optional<JobView> job(String id) {
        try {
            return Optional.of(get(Endpoint.ofJob(id), JobView.class));
        } catch (InvalidInputException refused) {
            if (refused.refusal() == Refusal.UNKNOWN_JOB) {
                return Optional.empty();
            }
            throw refused;
        }
    }

    /** Reads the pages of a listing as the stream needs them, from this cursor on. */
    public Stream<JobView> list(Endpoint listing, @Nullable String cursor) {
        return Stream.iterate(
                        Optional.of(page(listing, cursor, PAGE_SIZE)),
                        Optional::isPresent,
                        before -> before.map(JobPage::next).map(next -> page(listing, next, PAGE_SIZE)))
                .flatMap(page -> page.orElseThrow().items().stream());
    }

    JobPage page(Endpoint listing, @Nullable String cursor, int size) {
        return get(listing.withParam("limit", size).withParam("cursor", cursor), JobPage.class);
    }

    /** There must be a state, because the service takes none for all. */
    static Endpoint inStates(Endpoint listing, Set<JobState> states) {
        return listing.withParam(
                "state", states.stream().sorted().map(JobState::name).collect(joining(",")));
    }

    private <T> T patiently(Supplier<T> call) {
        try {
            return client.retryFor(MAX_OUTAGE, call);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SlurmFailure("interrupted");
        }
    }
}
