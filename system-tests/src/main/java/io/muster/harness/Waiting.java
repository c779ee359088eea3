package io.muster.harness;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Waits on a condition, and fails with what it was waiting for. */
public final class Waiting {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final Duration POLL = Duration.ofMillis(20);

    private Waiting() {}

    /** The first value that meets the condition. */
    public static <T> T until(Supplier<T> value, Predicate<T> condition) {
        List<T> latest = new ArrayList<>();
        until(() -> "a change of " + latest, PATIENCE, () -> {
            latest.clear();
            latest.add(value.get());
            return condition.test(latest.get(0));
        });
        return latest.get(0);
    }

    public static void until(Supplier<String> what, Duration patience, BooleanSupplier condition) {
        long deadline = System.nanoTime() + patience.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() > deadline) {
                throw new IllegalStateException("gave up waiting for " + what.get());
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }
}
