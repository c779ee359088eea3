package io.muster.policies.facts;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Sorts the replicas of a job's present run by what became of them.
 *
 * @param answered those that ended by themselves, earliest first. Only the first of each machine counts
 * @param lost those whose machines were lost. A replica that was stopped for any other cause is in no list
 */
public record Tally(List<AttemptRecord> answered, List<AttemptRecord> running, List<AttemptRecord> lost) {
    /** Without this limit, one machine could take a job's replicas and drop them for ever. */
    private static final int MAX_LOSSES_OF_A_MACHINE = 3;

    public static Tally of(JobRecord job) {
        Tally tally = new Tally(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (AttemptRecord replica : job.copiesOfRun()) {
            Outcome.Reason reason = replica.hasEnded() ? outcomeOf(replica).reason() : null;
            if (reason == null) {
                tally.running.add(replica);
            } else if (reason == Outcome.Reason.COMPLETED || reason.usesRetry()) {
                tally.answered.add(replica);
            } else if (reason == Outcome.Reason.WORKER_LOST) {
                tally.lost.add(replica);
            }
        }
        tally.answered.sort(Comparator.comparingLong(AttemptRecord::endedAt));
        Set<String> machines = new HashSet<>();
        tally.answered.removeIf(replica -> !machines.add(replicaOf(replica).machine()));
        return tally;
    }

    public static Replica replicaOf(AttemptRecord attempt) {
        return requireNonNull(attempt.replica());
    }

    public static Outcome outcomeOf(AttemptRecord ended) {
        return requireNonNull(ended.outcome());
    }

    /** An agent that claims success without having saved any outputs has not succeeded. */
    public static boolean hasSucceeded(AttemptRecord answered) {
        return outcomeOf(answered).reason() == Outcome.Reason.COMPLETED
                && replicaOf(answered).digest() != null;
    }

    /** Replicas agree if this text is equal. */
    public static String answerOf(AttemptRecord answered) {
        Outcome outcome = outcomeOf(answered);
        return switch (outcome.reason()) {
            case COMPLETED ->
                hasSucceeded(answered) ? requireNonNull(replicaOf(answered).digest()) : "no outputs";
            case TIME_LIMIT -> "time limit";
            case SILENCE_LIMIT -> "silence limit";
            default -> "exit code " + outcome.exitCode();
        };
    }

    /** The machines that may not run a further replica. */
    public SortedSet<String> usedMachines() {
        SortedSet<String> used = new TreeSet<>();
        answered.forEach(replica -> used.add(replicaOf(replica).machine()));
        running.forEach(replica -> used.add(replicaOf(replica).machine()));
        Map<String, Integer> losses = new HashMap<>();
        for (AttemptRecord replica : lost) {
            String machine = replicaOf(replica).machine();
            if (losses.merge(machine, 1, Integer::sum) >= MAX_LOSSES_OF_A_MACHINE) {
                used.add(machine);
            }
        }
        return used;
    }

    /** The first replicas that succeeded with a quorum, or else the largest group that succeeded alike. */
    public List<AttemptRecord> leadingSuccesses(int quorum) {
        return largestGroup(answered.stream().filter(Tally::hasSucceeded).toList(), quorum);
    }

    /** The largest group that failed alike. */
    public List<AttemptRecord> leadingFailures() {
        return largestGroup(
                answered.stream().filter(replica -> !hasSucceeded(replica)).toList(), Integer.MAX_VALUE);
    }

    private static List<AttemptRecord> largestGroup(List<AttemptRecord> replicas, int enough) {
        Map<String, List<AttemptRecord>> byAnswer = new HashMap<>();
        List<AttemptRecord> largest = List.of();
        for (int index = 0; index < replicas.size() && largest.size() < enough; index++) {
            List<AttemptRecord> group =
                    byAnswer.computeIfAbsent(answerOf(replicas.get(index)), first -> new ArrayList<>());
            group.add(replicas.get(index));
            largest = group.size() > largest.size() ? group : largest;
        }
        return largest;
    }
}
