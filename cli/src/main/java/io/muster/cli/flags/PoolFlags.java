package io.muster.cli.flags;

import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/**
 * The flags that override a pool's settings. Values stay strings here, so that the settings file's parser checks them.
 */
public final class PoolFlags {
    private final Map<String, String> settings = new LinkedHashMap<>();

    public Map<String, String> settings() {
        return new LinkedHashMap<>(settings);
    }

    @Option(
            names = "--min-workers",
            paramLabel = "N",
            description = "Workers that are kept even when idle (default: 0).")
    void minWorkers(String value) {
        settings.put("minWorkers", value);
    }

    @Option(
            names = "--max-workers",
            paramLabel = "N",
            description = "The most workers (default: 16 on a local pool, 120 when simulated).")
    void maxWorkers(String value) {
        settings.put("maxWorkers", value);
    }

    @Option(
            names = "--alf-threshold",
            paramLabel = "X",
            description = "Lease when there are more tasks than this for each worker (default: 0).")
    void alfThreshold(String value) {
        settings.put("alfThreshold", value);
    }

    @Option(
            names = "--idle-timeout",
            paramLabel = "TIME",
            description = "Release a worker that has been empty this long (default: 60s; under backfill, auto).")
    void idleTimeout(String value) {
        settings.put("idleTimeout", value);
    }

    @Option(
            names = "--wait-cost",
            paramLabel = "X",
            description = "Under backfill, the worker-seconds that a second of a task's wait is worth (default: 1).")
    void waitCost(String value) {
        settings.put("waitCost", value);
    }

    @Option(
            names = "--order",
            paramLabel = "NAME",
            description =
                    "Under backfill, whether jobs go by arrival or the shortest goes first: arrival or shortest (default: arrival).")
    void order(String value) {
        settings.put("order", value);
    }

    @Option(
            names = "--locality",
            paramLabel = "MODE",
            description =
                    "Under backfill, whether jobs prefer, or also wait for, workers that hold their files: off, prefer or wait (default: off).")
    void locality(String value) {
        settings.put("locality", value);
    }

    @Option(
            names = "--time-slice",
            paramLabel = "TIME",
            description =
                    "Under backfill, after how long a preemptible gang gives another queue a turn (default: off).")
    void timeSlice(String value) {
        settings.put("timeSlice", value);
    }

    @Option(names = "--price-per-hour", paramLabel = "X", description = "Of one worker (default: 0.10).")
    void pricePerHour(String value) {
        settings.put("pricePerHour", value);
    }

    @Option(
            names = "--minimum-billed",
            paramLabel = "TIME",
            description = "The least time that a lease is billed for (default: 0s).")
    void minimumBilled(String value) {
        settings.put("minimumBilled", value);
    }

    @Option(
            names = "--lease-timeout",
            paramLabel = "TIME",
            description = "Give up a worker that is not ready after this long (default: 10m).")
    void leaseTimeout(String value) {
        settings.put("leaseTimeout", value);
    }

    @Option(
            names = "--starvation-limit",
            paramLabel = "TIME",
            description = "Let the oldest job go first once it has waited this long (default: off).")
    void starvationLimit(String value) {
        settings.put("starvationLimit", value);
    }
}
