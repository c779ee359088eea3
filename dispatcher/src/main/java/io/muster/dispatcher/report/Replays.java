package io.muster.dispatcher.report;

import io.muster.api.report.PolicyResult;
import io.muster.api.settings.PoolSettings;
import io.muster.api.settings.Sharing;
import io.muster.dispatcher.state.State;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Replays a pool's real jobs under each policy: one replay at a time, and each only once. */
public final class Replays {
    private static final int REMEMBERED = 64;

    private final Map<Object, List<PolicyResult>> remembered = new LinkedHashMap<>();

    private final Sharing sharing;

    public Replays(Sharing sharing) {
        this.sharing = sharing;
    }

    public List<PolicyResult> compareLastDay(State state, PoolSettings pool, long now) {
        return compare(state, pool, Period.lastDay(now));
    }

    /** The pool's own policy first, as the baseline; nothing if no job ran. */
    List<PolicyResult> compare(State state, PoolSettings pool, Period period) {
        Sample sample = Sample.of(state, pool, period);
        return sample.jobs().isEmpty() ? List.of() : replay(sample);
    }

    private synchronized List<PolicyResult> replay(Sample sample) {
        List<PolicyResult> results =
                remembered.computeIfAbsent(sample.fingerprint(), missing -> sample.replay(sharing));
        if (remembered.size() > REMEMBERED) {
            remembered.remove(remembered.keySet().iterator().next());
        }
        return results;
    }
}
