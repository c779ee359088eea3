package io.muster.dispatcher.files;

import io.muster.dispatcher.loop.Batch;
import io.muster.dispatcher.loop.Leadership;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** Reads and changes the state, which holds the list of files. */
public interface FileJournal {
    State latest();

    /** Runs the operation on the scheduler thread, and returns its result once it is committed. */
    <T> T commit(String name, Function<Batch, T> operation);

    static FileJournal of(Leadership leadership, CommittedState committed) {
        return new FileJournal() {
            /** A dispatcher whose lead is in doubt could wrongly say that a file is unknown. */
            @Override
            public State latest() {
                leadership.requireActive();
                return committed.get();
            }

            @Override
            public <T> T commit(String name, Function<Batch, T> operation) {
                try {
                    return leadership.eventQueue().call(name, operation).join().value();
                } catch (CompletionException e) {
                    throw e.getCause() instanceof RuntimeException cause ? cause : e;
                }
            }
        };
    }
}
