package io.muster.dispatcher.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.dispatcher.state.OidcSubmitters;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.protocol.TaskResult;
import io.muster.settings.AccessSettings;
import io.muster.settings.Grant;
import io.muster.settings.SettingsReader;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobTokensTest {
    static final JobTokens WITHOUT_JOBS =
            new JobTokens(new WorkerCredentials("key", ""), () -> State.EMPTY, Clock.systemUTC());

    private static final String ADA = "tokens: {ada: {sha256: '" + AccessSettings.hashOf("secret") + "', role: %s}}";
    private static final String OIDC = "oidc: {issuer: 'https://login.invalid', audience: a, groups: {g: {role: %s}}}";

    private final SchedulerHarness service = new SchedulerHarness("{}", 1);
    private final WorkerCredentials credentials = new WorkerCredentials("key", "");
    private final AtomicInteger revocations = new AtomicInteger();
    private boolean isLeading = true;

    /** The clock lags, so the state's own time counts. */
    private final Authenticator authenticator = new Authenticator(
            access(ADA.formatted("admin")),
            "of-admin",
            new JobTokens(credentials, this::state, Clock.fixed(Instant.EPOCH, ZoneOffset.UTC)));

    @AfterEach
    void close() {
        authenticator.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ada", "admin"})
    void anAdminsJobIsOnlyASubmitterOfItsQueue(String user) {
        assertThat(login(start(user, true)).caller())
                .isEqualTo(new Caller(user, List.of(new Grant(Grant.Role.SUBMITTER, List.of("vision"), List.of()))));
    }

    @Test
    void aTokenLastsThroughATakeOverAndAStopUntilItsAttemptEnds() {
        String token = start("ada", true);
        login(token).whenRevoked(revocations::incrementAndGet);

        isLeading = false;
        authenticator.tick();
        assertThatThrownBy(() -> login(token)).hasCauseInstanceOf(UnavailableException.class);
        isLeading = true;
        service.restart();
        service.step(batch -> batch.cancel(batch.get("job"), "ada"));
        authenticator.tick();
        assertThat(login(token).caller().name()).isEqualTo("ada");
        assertThat(revocations).hasValue(0);

        endAttempt();
        authenticator.tick();
        assertRefused(token, "only while its attempt runs");
        assertThat(revocations).hasValue(1);
    }

    @Test
    void eachAttemptHasItsOwnToken() {
        String first = start("ada", true);

        endAttempt();
        service.now += Micros.HOUR;
        service.step(batch -> {});
        service.connectWorkers();

        assertThat(login(tokenOfLatestAttempt()).caller().name()).isEqualTo("ada");
        assertRefused(first, "only while its attempt runs");
    }

    @Test
    void onlyTheTokenThatTheKeyGivesToAJobWithApiTokenIsValid() {
        assertRefused(start("ada", false), "only while its attempt runs");
        assertRefused("job-1-" + "0".repeat(64), "only while its attempt runs");
        assertRefused("job-99-" + "0".repeat(64), "only while its attempt runs");
    }

    @Test
    void aUserWhoLosesTheQueueLosesItInTheirJobsEvenIfAnOidcGroupHasIt() {
        String token = start("ada", true);
        login(token).whenRevoked(revocations::incrementAndGet);

        for (String rest : List.of(
                "", ADA.formatted("viewer"), ADA.formatted("submitter, queues: [speech]"), OIDC.formatted("admin"))) {
            authenticator.update(access(rest));
            assertRefused(token, "whose user 'ada' is no longer a submitter of queue vision");
        }
        assertThat(revocations).hasValue(1);
    }

    @Test
    void anOidcUsersJobsNeedAGroupForTheQueueAndARecentSubmissionOfTheirOwn() {
        String token = start("grace", true);
        service.step(batch -> batch.add(OidcSubmitters.seen("grace", "vision", service.now)));
        authenticator.update(access(OIDC.formatted("submitter, queues: [speech]")));
        assertRefused(token, "no longer a submitter");
        authenticator.update(access(OIDC.formatted("submitter, queues: [vision]")));

        service.now += Micros.of(JobTokens.OIDC_VALIDITY);
        service.step(batch -> batch.reserveNumbers(1));
        assertThat(login(token).caller().hasOidcToken()).isFalse();
        service.now++;
        service.step(batch -> batch.reserveNumbers(1));

        assertRefused(token, "has not used their own token to submit such a job to queue vision for 30 days");
    }

    private String start(String user, boolean apiToken) {
        JobSpec job = JobSpec.builder(JobCommand.shell("work"))
                .id("job")
                .pool("default")
                .queue("vision")
                .retries(1)
                .apiToken(apiToken)
                .build();
        service.step(batch -> batch.submit(List.of(job), user));
        service.connectWorkers();
        return tokenOfLatestAttempt();
    }

    private void endAttempt() {
        service.step(batch -> batch.updateScheduler(
                scheduler -> scheduler.taskEnded("job", 1, 0, TaskResult.exited(1, service.now))));
    }

    private String tokenOfLatestAttempt() {
        JobRecord job = service.state().jobs().get("job").record();
        return credentials.apiTokenOf(job, job.lastAttempt());
    }

    private State state() {
        if (!isLeading) {
            throw new UnavailableException("no leader");
        }
        return service.state();
    }

    private Authenticator.Login login(String token) {
        return authenticator.authenticate("Bearer " + token).join();
    }

    private void assertRefused(String token, String message) {
        assertThatThrownBy(() -> login(token))
                .cause()
                .isInstanceOf(UnknownCallerException.class)
                .hasMessageContaining(message);
    }

    private static AccessSettings access(String fields) {
        return SettingsReader.read(("access: {" + fields + "}").getBytes(UTF_8), null, Map.of())
                .access();
    }
}
