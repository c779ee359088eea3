package io.muster.settings;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.job.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The part of the settings that the scheduler uses. A job names one of the pools or routes. */
public record SchedulerSettings(
        Map<String, PoolSettings> pools, Map<String, RouteSettings> routes, FairShareSettings sharing) {
    private static final long ONE_CPU = 1000;

    public static SchedulerSettings of(
            List<PoolSettings> pools, List<RouteSettings> routes, FairShareSettings sharing) {
        return new SchedulerSettings(byName(pools, PoolSettings::name), byName(routes, RouteSettings::name), sharing);
    }

    /** Returns the names of the pools, followed by those of the routes. */
    public List<String> names() {
        List<String> names = new ArrayList<>(pools.keySet());
        names.addAll(routes.keySet());
        return names;
    }

    public PoolSettings pool(String name) {
        PoolSettings pool = pools.get(name);
        RouteSettings route = routes.get(name);
        if (pool == null && route != null) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_POOL,
                    Text.quote(name) + " is a route, not a pool; name one of its pools: "
                            + String.join(", ", route.pools()));
        }
        if (pool == null) {
            throw unknown(name, pools.keySet());
        }
        return pool;
    }

    /** Returns the pools of the named route in their order, or the named pool alone. */
    public List<PoolSettings> poolsOf(String name) {
        RouteSettings route = routes.get(name);
        if (route == null && !pools.containsKey(name)) {
            throw unknown(name, names());
        }
        return route == null
                ? List.of(pool(name))
                : route.pools().stream().map(this::pool).toList();
    }

    SchedulerSettings onLocalMachine(Resources machine) {
        return of(
                pools.values().stream()
                        .map(pool -> pool.onLocalMachine(machine))
                        .toList(),
                List.copyOf(routes.values()),
                sharing);
    }

    /**
     * What one task of the job counts toward its queue's quota. What it does not ask for counts as the least that it
     * could get, and as at least one CPU, so that a job cannot avoid the quota by asking for nothing.
     */
    public long quotaUse(Resource resource, Resources asked, String poolOrRoute) {
        if (resource.of(asked) > 0) {
            return resource.of(asked);
        }
        long least = poolsOf(poolOrRoute).stream()
                .flatMap(pool -> pool.shapes().podSize() == null
                        ? pool.shapesFor(asked).stream().map(Shape::resources)
                        : Stream.of(pool.shapes().podSize()))
                .mapToLong(resource::of)
                .min()
                .orElse(0);
        return least == 0 && resource == Resource.CPU ? ONE_CPU : least;
    }

    private static InvalidInputException unknown(String name, Collection<String> known) {
        return new InvalidInputException(
                Refusal.UNKNOWN_POOL,
                "there is no pool " + Text.quote(name) + "; the pools are " + String.join(", ", known));
    }

    private static <T> Map<String, T> byName(List<T> items, Function<T, String> nameOf) {
        Map<String, T> named = new LinkedHashMap<>();
        items.forEach(item -> named.put(nameOf.apply(item), item));
        return Collections.unmodifiableMap(named);
    }
}
