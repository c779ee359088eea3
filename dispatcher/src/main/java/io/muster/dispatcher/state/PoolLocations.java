package io.muster.dispatcher.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.settings.KubernetesSettings;
import io.muster.settings.PodLocation;
import io.muster.settings.PoolSettings;
import io.muster.settings.ProviderName;
import io.muster.settings.Settings;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/**
 * A stored fingerprint of where each Kubernetes pool has its pods. A leader that looked for them elsewhere would call
 * them gone, and leave them running. The same goes for the machines of a pool that has left the provider {@code command}.
 */
public final class PoolLocations {
    /** It is stored as a position, which release 0.1.0 can read too, under a name that no topic id can have. */
    private static final String PREFIX = "pods:";

    private static final long NONE = 0;

    /** Where the operator's programs put machines is not known, and they must be free to fix a program. */
    private static final long BEHIND_PROGRAMS = 1;

    private PoolLocations() {}

    /** Returns the entries that bring the fingerprints up to date with these settings. */
    public static List<Entry> changesFor(Settings settings, State state) {
        return settings.pools().values().stream()
                .filter(pool -> stored(pool, state) != fingerprint(pool, settings))
                .<Entry>map(pool -> new Entry.Position(PREFIX + pool.name(), 0, fingerprint(pool, settings)))
                .toList();
    }

    /** Whether the pool's last pods were made somewhere else than these settings say. */
    public static boolean hasMoved(PoolSettings pool, Settings settings, State state) {
        long stored = stored(pool, state);
        return stored != NONE && stored != fingerprint(pool, settings);
    }

    private static long stored(PoolSettings pool, State state) {
        return state.position(PREFIX + pool.name(), 0).orElse(NONE);
    }

    private static long fingerprint(PoolSettings pool, Settings settings) {
        if (pool.provider() == ProviderName.COMMAND) {
            return BEHIND_PROGRAMS;
        }
        KubernetesSettings kubernetes = settings.kubernetes();
        if (kubernetes == null || pool.provider() != ProviderName.KUBERNETES) {
            return NONE;
        }
        PodLocation location = kubernetes.locationOf(pool);
        String text = String.join(
                "\n",
                kubernetes.name(),
                location.namespace(),
                Objects.toString(location.kubeconfig(), ""),
                Objects.toString(location.context(), ""));
        // The version bits of a UUID keep the result from being NONE.
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getMostSignificantBits() & Long.MAX_VALUE;
    }
}
