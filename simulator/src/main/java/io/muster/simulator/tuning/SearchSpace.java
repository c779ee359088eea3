package io.muster.simulator.tuning;

import io.muster.api.InvalidInputException;
import io.muster.api.document.Scalars;
import io.muster.api.job.Resources;
import io.muster.settings.PolicyName;
import io.muster.settings.PoolSettings;
import io.muster.simulator.search.Grid;
import io.muster.simulator.search.Grid.Point;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The settings among which a search chooses: every combination of a few values of each setting. Unless the user lists
 * the values, they are a fixed ladder with the present value added.
 */
public final class SearchSpace {
    static final int MAX_VALUES = 20;
    static final int MAX_COMBINATIONS = 20_000;

    private static final List<Double> THRESHOLDS = List.of(0.0, 1.0, 3.0, 10.0);
    private static final List<Double> WAIT_COSTS = List.of(0.01, 0.1, 1.0, 10.0, 100.0);
    private static final List<Duration> IDLE_TIMEOUTS =
            List.of(Duration.ZERO, Duration.ofMinutes(1), Duration.ofMinutes(10), Duration.ofHours(1));

    /** {@code maxWorkers} is tried at these multiples of its present value. */
    private static final List<Double> MAX_WORKERS_FACTORS = List.of(0.5, 1.0, 2.0, 4.0);

    /** {@code minWorkers} is tried at these multiples of the mean number of busy workers. */
    private static final List<Double> MIN_WORKERS_FACTORS = List.of(0.0, 0.5, 1.0);

    /** The values that depend on the policy. An empty idle timeout is {@code auto}. */
    private record Branch(PolicyName policy, List<Double> tradeOffs, List<Optional<Duration>> idleTimeouts) {}

    private final PoolSettings present;
    private final Map<String, List<String>> listed;
    private final List<Branch> branches;
    private final List<Integer> minWorkers;
    private final List<Integer> maxWorkers;
    private final Grid grid;

    /** {@code listed} has the only values to try of some settings, by the names in {@link TunedSettings#NAMES}. */
    public SearchSpace(PoolSettings present, SplitJobs jobs, Map<String, List<String>> listed) {
        InvalidInputException.check(
                !present.isExternal(),
                "pool " + present.name(),
                "cannot be tuned: its machines join and leave by themselves");
        this.present = present;
        this.listed = listed;
        // A pool leaves backfill only if the user asks, since other policies refuse what its jobs may ask for.
        List<PolicyName> policies = listed("policy", text -> Scalars.choice(text, PolicyName.class))
                .orElse(present.policy().isEarlyBinding() ? List.of(PolicyName.values()) : List.of(present.policy()));
        checkThatListsApply(policies);
        branches = policies.stream().map(this::branchOf).toList();
        Optional<List<Integer>> listedMin = listed("minWorkers", Scalars::integer);
        maxWorkers = sorted(listed("maxWorkers", Scalars::integer)
                .orElseGet(() -> maxWorkersLadder(
                        Math.max(jobs.widest(), max(listedMin.orElse(List.of(present.minWorkers())))))));
        InvalidInputException.check(
                maxWorkers.get(0) >= jobs.widest(),
                "maxWorkers",
                "must be at least " + jobs.widest() + ", the width of the widest job");
        minWorkers = sorted(listedMin.orElseGet(() -> minWorkersLadder(jobs.earlier())));
        grid = new Grid(branches.stream()
                .map(branch -> List.of(
                        branch.tradeOffs().size(), branch.idleTimeouts().size(), minWorkers.size(), maxWorkers.size()))
                .toList());
        List<Point> points = grid.points();
        InvalidInputException.check(
                points.size() <= MAX_COMBINATIONS,
                "the lists",
                "make " + points.size() + " combinations, past the limit of " + MAX_COMBINATIONS);
        // This refuses an invalid value now, whether or not the search would have met it.
        points.forEach(this::poolAt);
    }

    public Grid grid() {
        return grid;
    }

    public int mostWorkers() {
        return max(maxWorkers);
    }

    public PoolSettings poolAt(Point point) {
        Branch branch = branches.get(point.at(0));
        return present.withPolicy(branch.policy(), branch.tradeOffs().get(point.at(1)))
                .withScaling(
                        minWorkers.get(point.at(3)),
                        maxWorkers.get(point.at(4)),
                        branch.idleTimeouts().get(point.at(2)).orElse(null));
    }

    /** Returns the point of the present settings, or the first point if the user's lists leave them out. */
    public Point start() {
        return grid.points().stream()
                .filter(point -> poolAt(point).equals(present))
                .findFirst()
                .orElse(grid.origin());
    }

    private void checkThatListsApply(List<PolicyName> policies) {
        listed.forEach((name, values) -> InvalidInputException.check(
                values.stream().allMatch(value -> policies.stream().anyMatch(policy -> policy.supports(name, value))),
                name,
                String.join(",", values) + " does not apply to the policies that are searched, which are " + policies));
    }

    /** Both families' trade-offs run from eager to thrifty, so that a step to another policy keeps its character. */
    private Branch branchOf(PolicyName policy) {
        boolean early = policy.isEarlyBinding();
        List<Double> tradeOffs = listed(
                        early ? "alfThreshold" : "waitCost",
                        text -> Scalars.decimal(text).doubleValue())
                .orElse(with(early ? THRESHOLDS : WAIT_COSTS, present.tradeOffUnder(policy)));
        List<Optional<Duration>> idleTimeouts = listed("idleTimeout", PoolSettings::durationOrAuto)
                .orElse(with(
                        with(IDLE_TIMEOUTS.stream().map(Optional::of).toList(), Optional.empty()),
                        Optional.ofNullable(present.idleTimeout())))
                .stream()
                .filter(timeout -> timeout.isPresent() || !early)
                .sorted(Comparator.comparing(timeout -> timeout.orElse(ChronoUnit.FOREVER.getDuration())))
                .toList();
        InvalidInputException.check(
                !idleTimeouts.isEmpty(), "idleTimeout", "auto needs policy backfill, not " + policy);
        return new Branch(
                policy,
                tradeOffs.stream()
                        .sorted(early ? Comparator.<Double>naturalOrder() : Comparator.<Double>reverseOrder())
                        .toList(),
                idleTimeouts);
    }

    private List<Integer> maxWorkersLadder(int least) {
        return MAX_WORKERS_FACTORS.stream()
                .map(factor -> (int) Math.ceil(factor * present.maxWorkers()))
                .map(workers -> Math.min(PoolSettings.WORKERS_CEILING, Math.max(least, workers)))
                .toList();
    }

    private List<Integer> minWorkersLadder(SplitJobs.Part earlier) {
        int most = present.grouping().perQueue()
                ? 0
                : present.shapes().fitting(Resources.NONE).stream()
                        .findFirst()
                        .map(kept -> Math.min(kept.maxWorkers(), maxWorkers.get(0)))
                        .orElse(maxWorkers.get(0));
        return Stream.concat(
                        MIN_WORKERS_FACTORS.stream().map(factor -> (int) Math.ceil(factor * earlier.meanBusyWorkers())),
                        Stream.of(present.minWorkers()))
                .map(workers -> Math.min(workers, most))
                .toList();
    }

    private <T> Optional<List<T>> listed(String name, Function<String, T> parser) {
        List<String> values = listed.get(name);
        if (values == null) {
            return Optional.empty();
        }
        InvalidInputException.check(values.size() <= MAX_VALUES, name, "may list at most " + MAX_VALUES + " values");
        try {
            return Optional.of(values.stream().map(parser).distinct().toList());
        } catch (InvalidInputException e) {
            throw e.at(name);
        }
    }

    private static <T> List<T> with(List<T> values, T value) {
        return Stream.concat(values.stream(), Stream.of(value)).distinct().toList();
    }

    private static List<Integer> sorted(List<Integer> values) {
        return values.stream().distinct().sorted().toList();
    }

    private static int max(List<Integer> values) {
        return values.stream().mapToInt(value -> value).max().orElseThrow();
    }
}
