package io.muster.dispatcher.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.job.JobState;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.OidcSubmitters;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import io.muster.settings.AccessSettings;
import io.muster.settings.Grant;
import java.security.MessageDigest;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks the tokens of jobs that have {@code apiToken}. A token names its job and is derived from the running attempt,
 * so none is stored.
 *
 * <p>A job may submit further such jobs. So each request also checks that the job's user may still submit to its queue.
 */
public final class JobTokens {
    static final String PREFIX = "job-";

    /** An OIDC provider cannot be asked whether a user has left, so its last confirmation of the user is trusted for this long. */
    static final Duration OIDC_VALIDITY = Duration.ofDays(30);

    private static final Pattern TOKEN = Pattern.compile(PREFIX + "(\\d{1,18})-\\p{XDigit}{64}");

    private final WorkerCredentials credentials;
    private final Supplier<State> currentState;
    private final Clock clock;

    /** {@code currentState} must throw rather than return a state that may be out of date. */
    public JobTokens(WorkerCredentials credentials, Supplier<State> currentState, Clock clock) {
        this.credentials = credentials;
        this.currentState = currentState;
        this.clock = clock;
    }

    static boolean looksLikeOne(String token) {
        return TOKEN.matcher(token).matches();
    }

    /** {@code named} includes the admin token. */
    Caller verify(String token, Collection<AccessSettings.Token> named, AccessSettings settings) {
        State state = currentState.get();
        Submission job = jobOf(token, state).submission();
        if (named.stream().noneMatch(user -> user.name().equals(job.user()) && maySubmit(user.grant(), job))) {
            checkOidcUser(job, state, settings);
        }
        return new Caller(job.user(), List.of(new Grant(Grant.Role.SUBMITTER, List.of(job.queue()), List.of())));
    }

    private JobRecord jobOf(String token, State state) {
        Matcher parts = TOKEN.matcher(token);
        return state.jobs()
                .withArrival(parts.matches() ? Long.parseLong(parts.group(1)) : -1)
                .map(CommittedJob::record)
                .filter(job -> job.state() == JobState.RUNNING && job.spec().apiToken())
                .filter(job -> job.runningAttempts().stream()
                        .anyMatch(attempt -> MessageDigest.isEqual(
                                token.getBytes(UTF_8),
                                credentials.apiTokenOf(job, attempt).getBytes(UTF_8))))
                .orElseThrow(() -> new UnknownCallerException(
                        "a job's token is valid only while its attempt runs, and this one's does not"));
    }

    private void checkOidcUser(Submission job, State state, AccessSettings settings) {
        String owner = "the token is that of job " + job.id() + ", whose user " + Text.quote(job.user());
        long seenAt = OidcSubmitters.lastSeen(state, job.user(), job.queue());
        AccessSettings.Oidc oidc = settings.oidc();
        if (seenAt == 0 || oidc == null || oidc.groups().values().stream().noneMatch(grant -> maySubmit(grant, job))) {
            throw new UnknownCallerException(owner + " is no longer a submitter of queue " + job.queue());
        }
        if (state.now(clock) - seenAt > Micros.of(OIDC_VALIDITY)) {
            throw new UnknownCallerException(owner + " has not used their own token to submit such a job to queue "
                    + job.queue() + " for " + OIDC_VALIDITY.toDays() + " days");
        }
    }

    private static boolean maySubmit(Grant grant, Submission job) {
        return new Caller(job.user(), List.of(grant)).actsFor(job.queue());
    }
}
