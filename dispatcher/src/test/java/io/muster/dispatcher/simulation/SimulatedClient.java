package io.muster.dispatcher.simulation;

import io.muster.api.InvalidInputException;
import io.muster.dispatcher.loop.Batch;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;

/** Sends users' requests as the command does over HTTP. An answer may come late, twice or never. */
final class SimulatedClient {
    private final SimulationRun run;
    private int openRequests;

    SimulatedClient(SimulationRun run) {
        this.run = run;
    }

    boolean isIdle() {
        return openRequests == 0;
    }

    /** With {@code repeat}, the request is sent until it is acknowledged or refused. */
    <T> void send(Function<Batch, T> operation, boolean repeat, Consumer<T> onAcknowledged) {
        AtomicBoolean answered = new AtomicBoolean();
        openRequests++;
        run.request(
                dispatcher -> dispatcher
                        .eventQueue
                        .call("request", operation)
                        .thenApply(reply -> Optional.of(reply.value()))
                        .exceptionallyCompose(SimulatedClient::refusalAsEmpty),
                answer -> {
                    answered.compareAndSet(false, answer.isPresent());
                    answer.flatMap(Function.identity()).ifPresent(onAcknowledged);
                });
        run.env.after(run.env.seconds(1, 5), () -> {
            openRequests--;
            if (repeat && !answered.get()) {
                send(operation, true, onAcknowledged);
            }
        });
    }

    private static <T> CompletableFuture<Optional<T>> refusalAsEmpty(Throwable failure) {
        return failure.getCause() instanceof InvalidInputException
                ? CompletableFuture.completedFuture(Optional.empty())
                : CompletableFuture.failedFuture(failure);
    }
}
