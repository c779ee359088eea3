package io.muster.api.settings;

import io.muster.api.Names;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * All that the settings file says.
 *
 * @param queues the only queues allowed; any, if this is empty
 */
public record Settings(
        String currency,
        ZoneId timeZone,
        List<String> costLabels,
        KafkaSettings kafka,
        List<String> queues,
        List<IntakeTopic> intake,
        Map<String, PoolSettings> pools,
        Limits limits) {

    /** The pool of a job that names none: the only one, or else the one called "default". */
    public static String defaultPool(Collection<String> pools) {
        return pools.size() == 1 ? pools.iterator().next() : Names.DEFAULT;
    }
}
