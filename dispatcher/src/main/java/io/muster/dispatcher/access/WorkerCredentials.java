package io.muster.dispatcher.access;

import io.muster.dispatcher.state.AssignedTask;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.WorkerRecord;
import io.muster.protocol.Hmac;
import io.muster.protocol.process.WorkerSpec;
import io.muster.settings.PoolSettings;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Derives the secret of each worker and each gang from one key, so that the secrets survive a restart without being
 * stored.
 */
public final class WorkerCredentials {
    private static final int MAX_REMEMBERED = 2 * PoolSettings.WORKERS_CEILING;

    /** Every call of an agent is checked, so the credentials that have been shown are not computed again. */
    private final Map<String, String> shown = new ConcurrentHashMap<>();

    private final String key;
    private final String trustedCertificates;

    /** Agents verify the dispatcher with {@code trustedCertificates}. */
    public WorkerCredentials(String key, String trustedCertificates) {
        this.key = key;
        this.trustedCertificates = trustedCertificates;
    }

    public WorkerSpec specFor(WorkerRecord worker) {
        return new WorkerSpec(
                worker.id(),
                worker.pool(),
                of(worker.id()),
                trustedCertificates,
                worker.kind().image(),
                worker.kind().shape(),
                worker.kind().resources(),
                worker.kind().mounts());
    }

    public SealedEnvs sealedEnvs() {
        return new SealedEnvs(key);
    }

    public String of(String worker) {
        return Hmac.of(key, "worker " + worker);
    }

    /** Whether an {@code Authorization} header has this worker's credential. */
    public boolean accepts(@Nullable String header, String worker) {
        String known = shown.get(worker);
        String credential = known == null ? of(worker) : known;
        boolean matches = BearerToken.matches(header, credential);
        if (matches && known == null) {
            if (shown.size() >= MAX_REMEMBERED) {
                shown.clear();
            }
            shown.put(worker, credential);
        }
        return matches;
    }

    /** The token of one attempt. A restored backup may use its number again, but not its time. */
    public String apiTokenOf(JobRecord job, AttemptRecord attempt) {
        return JobTokens.PREFIX + job.submission().arrival() + "-"
                + Hmac.of(
                        key,
                        "api-token " + AssignedTask.keyPrefix(job.submission(), attempt.number())
                                + attempt.startedAt());
    }

    /** A number from 0 to 1 that every leader gets for this task, and that no worker can work out. */
    public double spotCheckDrawOf(AssignedTask task) {
        String hash =
                Hmac.of(key, "spot-check " + task.key() + " " + task.attempt().startedAt());
        return Long.parseLong(hash.substring(0, 12), 16) / 0x1p48;
    }

    public String ofAttempt(Submission job, int attempt) {
        return Hmac.of(key, "attempt " + AssignedTask.keyPrefix(job, attempt));
    }
}
