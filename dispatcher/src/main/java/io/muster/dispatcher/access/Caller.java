package io.muster.dispatcher.access;

import static java.util.Objects.requireNonNull;

import io.muster.api.InvalidInputException;
import io.muster.api.Names;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.Submission;
import io.muster.settings.Grant;
import io.muster.settings.Settings;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An authenticated user, who may do whatever any of their grants allows.
 *
 * @param hasOidcToken whether the request's token is from the OIDC provider
 */
public record Caller(String name, List<Grant> grants, boolean hasOidcToken) {
    public Caller(String name, List<Grant> grants) {
        this(name, grants, false);
    }

    public void require(Grant.Role minRole) {
        if (grants.stream().noneMatch(grant -> grant.role().compareTo(minRole) >= 0)) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "this needs the role " + minRole + ", which " + Text.quote(name) + " does not have");
        }
    }

    /** Whether they may submit and cancel this queue's jobs, and read their output and {@code env}. */
    public boolean actsFor(@Nullable String queue) {
        return grants.stream()
                .anyMatch(grant -> grant.role() == Grant.Role.ADMIN
                        || grant.queues().contains(Grant.ANY_QUEUE)
                        || grant.queues().contains(requireNonNull(queue)));
    }

    public void requireQueueOf(JobSpec job) {
        requireQueue(job.queue());
    }

    public void requireQueue(@Nullable String queue) {
        require(Grant.Role.SUBMITTER);
        if (!actsFor(queue)) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    Text.quote(name) + " is not a submitter of queue " + queue + ", only of "
                            + String.join(", ", queues()));
        }
    }

    /** A command inside a task can read the task's variables, so some jobs are closed to the rest of their queue. */
    public void requireMayExecIn(Submission job) {
        requireQueue(job.queue());
        boolean isPersonal = job.spec().sealedEnv() != null || job.spec().apiToken();
        if (isPersonal
                && !name.equals(job.user())
                && grants.stream().noneMatch(grant -> grant.role() == Grant.Role.ADMIN)) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "job " + job.id() + " has " + (job.spec().apiToken() ? "apiToken" : "sealedEnv") + ", so only "
                            + Text.quote(job.user()) + " and admins may run commands inside it");
        }
    }

    /** A reservation goes ahead of every other queue's jobs, so the settings must allow it. A null queue means maintenance. */
    public void requireMayReserveFor(@Nullable String queue, Settings settings) {
        requireMayCancelReservationOf(queue);
        if (queue != null
                && !settings.queue(queue).mayReserve()
                && grants.stream().noneMatch(grant -> grant.role() == Grant.Role.ADMIN)) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "only admins may reserve workers for queue " + queue + ", unless it has mayReserve: true");
        }
    }

    /** A queue pays for its reservation, so its submitters may always cancel it. A null queue means maintenance. */
    public void requireMayCancelReservationOf(@Nullable String queue) {
        if (queue == null) {
            require(Grant.Role.ADMIN);
        } else {
            requireQueue(queue);
        }
    }

    public void requireMayJoin(String pool) {
        if (grants.stream()
                .noneMatch(grant ->
                        grant.role() == Grant.Role.ADMIN || grant.pools().contains(pool))) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "this needs the role machine for pool " + Text.quote(pool) + ", which " + Text.quote(name)
                            + " does not have");
        }
    }

    /** Replicas count machines by name, so a token that lists names must not pose as any other. */
    public void requireMayJoinAs(String machine) {
        if (grants.stream()
                .noneMatch(
                        grant -> grant.machines().isEmpty() || grant.machines().contains(machine))) {
            List<String> allowed =
                    grants.stream().flatMap(grant -> grant.machines().stream()).toList();
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    Text.quote(name) + " may not join as " + Text.quote(machine) + ", only as " + Text.list(allowed, 5)
                            + "; give that name with --name");
        }
    }

    boolean hasAllRightsOf(Caller other) {
        return other.grants.stream()
                .allMatch(theirs -> grants.stream().anyMatch(own -> own.role() == Grant.Role.ADMIN)
                        || (grants.stream().anyMatch(own -> own.role().compareTo(theirs.role()) >= 0)
                                && theirs.queues().stream().allMatch(this::actsFor)
                                && theirs.pools().stream()
                                        .allMatch(pool -> grants.stream()
                                                .anyMatch(own -> own.pools().contains(pool)))));
    }

    /** The queue of a job that names none: the caller's only queue, or else the default one. */
    public String defaultQueue() {
        return !actsFor(Names.DEFAULT) && queues().size() == 1 ? queues().get(0) : Names.DEFAULT;
    }

    /** The queues that they may submit to. If the settings list none, their grants' and the default one are tried. */
    public List<String> queuesAmong(Set<String> listed) {
        return (listed.isEmpty() ? Stream.concat(Stream.of(Names.DEFAULT), queues().stream()) : listed.stream())
                .filter(queue -> !queue.equals(Grant.ANY_QUEUE) && actsFor(queue))
                .distinct()
                .sorted()
                .toList();
    }

    private List<String> queues() {
        return grants.stream()
                .flatMap(grant -> grant.queues().stream())
                .distinct()
                .sorted()
                .toList();
    }
}
