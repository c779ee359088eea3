package io.muster.agent;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Threads that are kept from one task to the next, as starting four for each delays it. */
final class Threads {
    private static final ExecutorService KEPT = Executors.newCachedThreadPool();

    private Threads() {}

    /** The result says when the work is over. A failure goes to the handler of uncaught exceptions. */
    static CompletableFuture<Boolean> start(Runnable work) {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        KEPT.execute(() -> {
            try {
                work.run();
            } finally {
                over.complete(true);
            }
        });
        return over;
    }
}
