package io.muster.agent;

import io.muster.protocol.EndingRules;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A task's time limit, with the warning before it. The task's thread waits here, and another thread may change the
 * limit meanwhile. A task is warned again if its limit is moved beyond the warning's period.
 */
final class TimeLimit {
    /** Sends the warning. */
    interface Warner {
        void warn(EndingRules.Delivery warning) throws InterruptedException;
    }

    private enum Wakeup {
        EVENT,
        WARNING,
        LIMIT
    }

    private final EndingRules rules;

    /** It is 0 for no limit. */
    private volatile long micros;

    private EndingRules.@Nullable Delivery warned;

    TimeLimit(long micros, EndingRules rules) {
        this.micros = micros;
        this.rules = rules;
    }

    long micros() {
        return micros;
    }

    synchronized void set(long changed) {
        micros = changed;
        notifyAll();
    }

    /** The warning that the task has had of its present limit, if any. */
    EndingRules.@Nullable Delivery warned() {
        return warned;
    }

    /** Returns false if the limit, which counts from this call, is reached before the event. */
    @SuppressWarnings("FutureReturnValueIgnored") // The stage only wakes this thread.
    boolean await(CompletableFuture<?> event, Warner warner) throws InterruptedException {
        long began = System.nanoTime();
        event.whenComplete((result, failure) -> wake());
        Wakeup wakeup = next(event, began);
        for (; wakeup == Wakeup.WARNING; wakeup = next(event, began)) {
            warned = rules.warning();
            if (warned != null) {
                warner.warn(warned);
            }
        }
        return wakeup == Wakeup.EVENT;
    }

    private synchronized void wake() {
        notifyAll();
    }

    private synchronized Wakeup next(CompletableFuture<?> event, long began) throws InterruptedException {
        while (!event.isDone()) {
            long left =
                    micros == 0 ? Long.MAX_VALUE : micros - TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - began);
            if (left > rules.warnBeforeMicros()) {
                warned = null;
            }
            boolean mustWarn = rules.warning() != null && warned == null;
            long wait = mustWarn ? left - rules.warnBeforeMicros() : left;
            if (wait <= 0) {
                return mustWarn ? Wakeup.WARNING : Wakeup.LIMIT;
            }
            TimeUnit.MICROSECONDS.timedWait(this, wait);
        }
        return Wakeup.EVENT;
    }
}
