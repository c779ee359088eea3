package io.muster.slurm.query;

import io.muster.api.job.Identity;
import io.muster.api.job.JobView;
import io.muster.client.Endpoint;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.job.BatchDetails;
import io.muster.slurm.job.JobId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses jobs by user. A login is only a label, and two people may both be {@code root} on their laptops. So the
 * caller's own login means the jobs that the caller's token has submitted under that login, or under none.
 *
 * @param caller the caller's Muster user, or null if the caller's jobs are not asked for
 * @param others logins or Muster users. With neither these nor the caller, every job matches
 */
public record UserFilter(String login, @Nullable String caller, Set<String> others) implements Predicate<JobView> {
    public static UserFilter of(Invocation invocation, List<String> names) {
        Set<String> others = new HashSet<>(names);
        boolean hasCaller = others.remove(invocation.login());
        if (others.stream().anyMatch(JobId::isNumber)) {
            hasCaller |= ownUid().map(others::remove).orElse(false);
        }
        String caller = hasCaller
                ? new ServiceClient(invocation.client())
                        .get(Endpoint.of("me"), Identity.class)
                        .user()
                : null;
        return new UserFilter(invocation.login(), caller, others);
    }

    /** The one Muster user that the service can be asked for, if the filter allows no other. */
    public @Nullable String onlyUser() {
        return others.isEmpty() ? caller : null;
    }

    @Override
    public boolean test(JobView job) {
        if (caller == null && others.isEmpty()) {
            return true;
        }
        String label = job.spec().labels().get(BatchDetails.LOGIN_LABEL);
        return (job.user().equals(caller) && (label == null || label.equals(login)))
                || others.contains(job.user())
                || (label != null && others.contains(label));
    }

    private static Optional<String> ownUid() {
        try {
            return Optional.of(
                    Files.getAttribute(Path.of("/proc/self"), "unix:uid").toString());
        } catch (IOException notLinux) {
            return Optional.empty();
        }
    }
}
