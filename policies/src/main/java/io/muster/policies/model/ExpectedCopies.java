package io.muster.policies.model;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerKind;
import java.util.HashMap;
import java.util.Map;

/** The idle workers that pools should keep, because running elements may soon get speculative copies. */
public final class ExpectedCopies {
    /** So many workers, until the first of their elements needs its own no longer. */
    public record Need(int workers, long until) {
        private static final Need NONE = new Need(0, Micros.NEVER);

        private Need plus(Need other) {
            return new Need(workers + other.workers, Math.min(until, other.until));
        }
    }

    private record Group(String pool, WorkerKind kind) {}

    private final Map<Group, Need> needs = new HashMap<>();

    public void clear() {
        needs.clear();
    }

    public void add(Job running, long until) {
        needs.merge(new Group(running.pool(), running.kind()), new Need(running.width(), until), Need::plus);
    }

    public Need in(String pool, WorkerKind kind) {
        return needs.isEmpty() ? Need.NONE : needs.getOrDefault(new Group(pool, kind), Need.NONE);
    }
}
