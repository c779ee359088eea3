package io.muster.policies.workers;

import io.muster.api.Text;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.Replication;
import io.muster.api.job.Resources;
import io.muster.policies.facts.GangRequest;
import io.muster.policies.facts.Tally;
import io.muster.policies.model.Job;
import io.muster.policies.model.Worker;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.PoolSettings;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Indexes the ready workers of an external pool by their hardware and by the {@link FeatureLevel} of their agents.
 * Such workers differ and cannot be replaced, so a policy must choose among them. In any other pool the index is empty.
 */
public final class JoinedMachines {
    private record Capability(int agentLevel, Resources hardware) {
        static Capability of(Worker worker) {
            return new Capability(worker.agentLevel(), worker.record().hardware());
        }

        boolean suits(GangRequest request) {
            return agentLevel >= request.agentLevel() && hardware.covers(request.resources());
        }
    }

    private final PoolSettings pool;
    private final Runnable onChange;

    /** The workers that take new tasks. */
    private final Map<Capability, Set<Worker>> usable = new LinkedHashMap<>();

    /** {@code onChange} is called when {@link #shortageFor} may have another answer. */
    public JoinedMachines(PoolSettings pool, Runnable onChange) {
        this.pool = pool;
        this.onChange = onChange;
    }

    /** Whether the worker can run the job's tasks. A leased worker was made for its kind of job. */
    public static boolean suits(Worker worker, Job job) {
        GangRequest request = job.request();
        return worker.agentLevel() >= request.agentLevel()
                && (worker.record().machine() == null
                        || worker.record().hardware().covers(request.resources()));
    }

    /** The machines that a replicated job has used, and on which its further replicas may not run. Any other job has none. */
    public static Set<String> usedBy(Job job) {
        return !job.isNew() && Replication.isAskedBy(job.spec())
                ? Tally.of(job.record()).usedMachines()
                : Set.of();
    }

    public void add(Worker worker) {
        if (pool.isExternal()) {
            usable.computeIfAbsent(Capability.of(worker), same -> new LinkedHashSet<>())
                    .add(worker);
            onChange.run();
        }
    }

    /** The worker takes no more tasks. */
    public void remove(Worker worker) {
        if (pool.isExternal()) {
            usable.computeIfPresent(Capability.of(worker), (capability, same) -> {
                same.remove(worker);
                return same.isEmpty() ? null : same;
            });
            onChange.run();
        }
    }

    /** Whether some of the machines are too small or too old for this job. */
    public boolean anyUnsuitableFor(Job job) {
        return job.request().agentLevel() > FeatureLevel.FIRST
                && usable.keySet().stream().anyMatch(capability -> !capability.suits(job.request()));
    }

    public Stream<Worker> suitableFor(Job job) {
        return where(capability -> capability.suits(job.request()));
    }

    public int idleButUnsuitableFor(Job job) {
        return anyUnsuitableFor(job)
                ? (int) where(capability -> !capability.suits(job.request()))
                        .filter(worker -> worker.running() == null)
                        .count()
                : 0;
    }

    /** Says why the job cannot run until other machines join or are upgraded, if some that are here do not suit it. */
    public Optional<PoolStatus.Wait> shortageFor(Job job) {
        long suitable =
                anyUnsuitableFor(job) ? suitableFor(job).limit(job.width()).count() : job.width();
        if (suitable >= job.width()) {
            return lackOfOtherMachines(job);
        }
        String present = "pool " + pool.name() + " has " + Text.count(suitable, "such worker");
        Resources asked = job.request().resources();
        // An agent of the first level reports no hardware, so it may well be large enough.
        if (asked.isEmpty()
                || usable.keySet().stream()
                        .allMatch(each -> each.suits(job.request())
                                || each.agentLevel < job.request().agentLevel())) {
            return Optional.of(
                    AgentLevels.tooOld(job, present + "; upgrade the machines that 'muster machines' shows as old"));
        }
        return Optional.of(new PoolStatus.Wait(
                PoolStatus.Reason.WAITING_FOR_WORKERS,
                "needs " + Text.count(job.width(), "worker") + " with " + asked.describe() + ", but " + present
                        + " until more machines join; 'muster machines' shows their hardware"));
    }

    private Optional<PoolStatus.Wait> lackOfOtherMachines(Job job) {
        Set<String> used = usedBy(job);
        if (used.isEmpty()
                || suitableFor(job)
                        .anyMatch(worker -> !used.contains(worker.record().machine()))) {
            return Optional.empty();
        }
        return Optional.of(new PoolStatus.Wait(
                PoolStatus.Reason.TOO_FEW_MACHINES,
                "its next replica needs a machine other than " + Text.list(List.copyOf(used), 5) + ", and pool "
                        + pool.name() + " has none that suits it until another joins or ends its rest"
                        + describeDisagreement(Tally.of(job.record()))));
    }

    private static String describeDisagreement(Tally tally) {
        long answers = tally.answered().stream().map(Tally::answerOf).distinct().count();
        return answers < 2
                ? ""
                : "; " + tally.answered().size() + " replicas gave " + answers
                        + " different answers, so the command may not be deterministic";
    }

    private Stream<Worker> where(Predicate<Capability> test) {
        return usable.entrySet().stream()
                .filter(same -> test.test(same.getKey()))
                .flatMap(same -> same.getValue().stream());
    }
}
