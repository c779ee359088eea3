package io.muster.simulator.tuning;

import io.muster.api.Durations;
import io.muster.api.report.TuneResult.Change;
import io.muster.settings.PoolSettings;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Writes the settings that a search may change as they are written in a settings file. */
public final class TunedSettings {
    /** The settings whose values can be searched. */
    public static final List<String> NAMES =
            List.of("policy", "alfThreshold", "waitCost", "idleTimeout", "minWorkers", "maxWorkers");

    private TunedSettings() {}

    /** Returns the searched settings that apply under the pool's policy. */
    static Map<String, String> of(PoolSettings pool) {
        Map<String, String> settings = all(pool);
        settings.entrySet()
                .removeIf(setting -> !NAMES.contains(setting.getKey())
                        || !pool.policy().supports(setting.getKey(), setting.getValue()));
        return Collections.unmodifiableMap(settings);
    }

    /**
     * Returns what must be set to get from one pool to the other. That includes setting back to its default what the new
     * policy refuses, and the idle timeout if the policy changes, because its default depends on the policy.
     */
    static List<Change> changes(PoolSettings from, PoolSettings to) {
        Map<String, String> before = all(from);
        return all(to).entrySet().stream()
                .map(setting -> new Change(
                        setting.getKey(), Objects.requireNonNull(before.get(setting.getKey())), setting.getValue()))
                .filter(change -> !change.from().equals(change.to())
                        || (change.setting().equals("idleTimeout") && from.policy() != to.policy()))
                .toList();
    }

    private static Map<String, String> all(PoolSettings pool) {
        Duration idleTimeout = pool.idleTimeout();
        Duration starvationLimit = pool.starvationLimit();
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("policy", pool.policy().toString());
        settings.put("alfThreshold", exact(pool.alfThreshold()));
        settings.put("waitCost", exact(pool.waitCost()));
        settings.put("idleTimeout", idleTimeout == null ? "auto" : Durations.format(idleTimeout));
        settings.put("minWorkers", Integer.toString(pool.minWorkers()));
        settings.put("maxWorkers", Integer.toString(pool.maxWorkers()));
        settings.put("starvationLimit", starvationLimit == null ? "off" : Durations.format(starvationLimit));
        settings.putAll(pool.backfill().asWritten());
        return settings;
    }

    private static String exact(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }
}
