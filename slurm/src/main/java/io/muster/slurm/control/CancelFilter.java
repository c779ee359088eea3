package io.muster.slurm.control;

import io.muster.api.job.JobView;
import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.job.SlurmJob;
import io.muster.slurm.job.SlurmState;
import io.muster.slurm.query.JobPredicates;
import io.muster.slurm.query.UserFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The flags that restrict {@code scancel}. A job must meet them all.
 *
 * @param ofJob the conditions that are the same for all the elements of an array
 * @param ofElement the others, or null if there are none
 */
record CancelFilter(
        UserFilter users,
        Predicate<SlurmJob> ofJob,
        @Nullable Predicate<SlurmJob> ofElement) implements Predicate<SlurmJob> {
    private static final List<String> FLAGS =
            List.of("account", "name", "partition", "state", "user", "me", "nodelist", "wckey", "reservation");

    static boolean isGiven(Arguments arguments) {
        return FLAGS.stream().anyMatch(arguments::has);
    }

    /**
     * Muster lets users cancel their teammates' jobs, which Slurm does not. So a filter takes only the caller's own jobs
     * unless it names another user, or there are ids.
     */
    static CancelFilter of(Invocation invocation, Arguments arguments, boolean hasIds) {
        for (String flag : FLAGS) {
            if (!flag.equals("me") && arguments.all(flag).contains("")) {
                throw new SlurmFailure("--" + flag + " is empty");
            }
        }
        String user = arguments
                .lastOf("me", "user")
                .map(flag -> flag.option().name().equals("me") ? invocation.login() : flag.value())
                .orElse(hasIds ? null : invocation.login());
        Predicate<SlurmJob> ofElement = inState(arguments)
                .and(JobPredicates.inPartitions(
                        arguments.get("partition").stream().toList()))
                .and(JobPredicates.onNodes(arguments.get("nodelist").map(list -> hostsIn(list, invocation))));
        return new CancelFilter(
                UserFilter.of(invocation, Stream.ofNullable(user).toList()),
                equalTo(arguments.get("account"), SlurmJob::account)
                        .and(equalTo(arguments.get("name"), SlurmJob::name))
                        .and(equalTo(arguments.get("reservation"), SlurmJob::reservation))
                        .and(equalTo(arguments.get("wckey"), SlurmJob::wckey)),
                Stream.of("state", "partition", "nodelist").anyMatch(arguments::has) ? ofElement : null);
    }

    @Override
    public boolean test(SlurmJob job) {
        return users.test(job.view()) && ofJob.test(job) && (ofElement == null || ofElement.test(job));
    }

    boolean matchesAllOf(JobView array) {
        return ofElement == null && mayMatchSomeOf(array);
    }

    /** Saves reading the elements of an array that cannot match. */
    boolean mayMatchSomeOf(JobView job) {
        return job.array() == null || (users.test(job) && ofJob.test(SlurmJob.of(job, null)));
    }

    private static Predicate<SlurmJob> equalTo(Optional<String> wanted, Function<SlurmJob, String> property) {
        return job -> wanted.isEmpty() || wanted.get().equals(property.apply(job));
    }

    private static Predicate<SlurmJob> inState(Arguments arguments) {
        Optional<SlurmState> wanted = arguments
                .get("state")
                .map(name -> SlurmState.parse(name)
                        .filter(Set.of(SlurmState.PENDING, SlurmState.RUNNING, SlurmState.SUSPENDED)::contains)
                        .orElseThrow(() -> new SlurmFailure("Invalid job state specified: " + name
                                + "; valid job states are PENDING, RUNNING, and SUSPENDED")));
        return job -> wanted.isEmpty() || wanted.get() == job.state();
    }

    /** A list with a slash names a file of hosts. */
    static String hostsIn(String list, Invocation invocation) {
        try {
            return list.contains("/") ? Files.readString(invocation.folder().resolve(list)) : list;
        } catch (IOException e) {
            throw new SlurmFailure("cannot read the hosts in " + list);
        }
    }
}
