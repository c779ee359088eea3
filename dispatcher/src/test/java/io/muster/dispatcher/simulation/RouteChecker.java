package io.muster.dispatcher.simulation;

import static io.muster.dispatcher.simulation.InvariantChecker.check;

import io.muster.api.Durations;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobView;
import io.muster.settings.Settings;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Checks that each choice of a route follows from the numbers that it gives for it. */
final class RouteChecker {
    private static final Pattern RULE = Pattern.compile("route route \\(([a-z-]+)\\) chose pool (\\w+): ");
    private static final Pattern END = Pattern.compile("(\\d[\\w.]*) in (default|second)\\b");
    private static final Pattern COST = Pattern.compile("a cost of ([\\d.]+) and an end after \\S+ in (\\w+)");
    private static final Pattern DEADLINE = Pattern.compile("expected to meet its deadline in (\\S+):");

    /** Costs within 5% count as equal, and they are given to three digits. */
    private static final double EQUAL_COST = 1.05 * 1.011;

    private RouteChecker() {}

    /** Adds the rule and the kind of choice to {@code reached}. */
    static void checkChoice(JobView job, AttemptView attempt, Settings settings, Set<String> reached) {
        String reason = attempt.routedBecause();
        Matcher rule = RULE.matcher(reason);
        check(rule.lookingAt() && rule.group(2).equals(attempt.pool()), "a job runs where it was routed", job.id());
        reached.add("rule " + rule.group(1));
        if (reason.contains("backfilled ahead of")) {
            reached.add("backfilled by a route");
            check(
                    !settings.pools().get(attempt.pool()).policy().isEarlyBinding(),
                    "a route backfills only where the pool's policy does",
                    job.id());
        }
        Map<String, Duration> ends = byPool(END, reason, Durations::parse);
        if (reason.contains("soonest there") || reason.contains("to end it soonest")) {
            check(
                    ends.get(attempt.pool()).equals(Collections.min(ends.values())),
                    "a job goes where it is expected to end first",
                    reason);
        }
        if (reason.contains("cost least")) {
            Map<String, Double> costs = byPool(COST, reason, Double::valueOf);
            check(
                    costs.get(attempt.pool()) <= Collections.min(costs.values()) * EQUAL_COST,
                    "a job without a deadline goes where it costs least",
                    reason);
        }
        Matcher deadline = DEADLINE.matcher(reason);
        if (deadline.find()) {
            check(
                    ends.get(attempt.pool()).compareTo(Durations.parse(deadline.group(1))) <= 0,
                    "the cheapest pool in time is expected to meet the deadline",
                    reason);
        }
    }

    private static <T> Map<String, T> byPool(Pattern number, String reason, Function<String, T> parse) {
        return number.matcher(reason)
                .results()
                .collect(Collectors.toMap(found -> found.group(2), found -> parse.apply(found.group(1))));
    }
}
