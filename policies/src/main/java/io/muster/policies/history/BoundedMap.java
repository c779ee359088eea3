package io.muster.policies.history;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/**
 * An immutable map that drops the keys that were written longest ago, so that users' names cannot fill the heap.
 *
 * @param latest the last write. It is kept apart because the same key is often written many times in a row
 */
record BoundedMap<K, V>(
        PMap<K, V> young, PMap<K, V> old, @Nullable Write<K, V> latest) {
    private static final int GENERATION = 20_000;

    record Write<K, V>(K key, V value) {}

    static <K, V> BoundedMap<K, V> empty() {
        return new BoundedMap<>(HashTreePMap.empty(), HashTreePMap.empty(), null);
    }

    @Nullable
    V get(K key) {
        if (latest != null && latest.key.equals(key)) {
            return latest.value;
        }
        V value = young.get(key);
        return value == null ? old.get(key) : value;
    }

    Map<K, V> toMap() {
        return old.plusAll(latest == null ? young : young.plus(latest.key, latest.value));
    }

    BoundedMap<K, V> with(K key, V value) {
        Write<K, V> write = new Write<>(key, value);
        PMap<K, V> grown = latest == null || latest.key.equals(key) ? young : young.plus(latest.key, latest.value);
        return grown.size() < GENERATION
                ? new BoundedMap<>(grown, old, write)
                : new BoundedMap<>(HashTreePMap.empty(), grown, write);
    }
}
