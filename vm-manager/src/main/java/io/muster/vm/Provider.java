package io.muster.vm;

import java.time.Instant;
import java.util.Set;

/** Makes and removes workers. Every call returns at once and may be repeated; what comes of it goes to the listener. */
public interface Provider extends AutoCloseable {
    /** What a provider finds out. It may say the same thing twice. */
    interface Listener {
        void refused(String worker, String cause);

        void heldUp(String worker, String cause);

        /** It cannot be used, but exists until it is released. */
        void lost(String worker, String cause);

        /** It was ended for passing its own limits; the cause reads like "ran out of memory". */
        void exhausted(String worker, String cause);

        /** It was not made from its pool's present template. */
        void outdated(String worker);

        /** The worker no longer exists, whether or not it was released. */
        void gone(String worker, String cause, Instant at);
    }

    /** Takes over the workers that should exist, reports those of them that are gone, and removes all others. */
    void adopt(Set<String> workers);

    void lease(WorkerOrder order);

    void release(String worker);

    /** Its agent cannot be reached. It is reported lost or gone, if possible only once its task can do no more. */
    void giveUp(String worker, String cause);

    /** The end of this worker's lease is on record, so any trace of it may go. */
    void forget(String worker);

    /** Whether its workers must stop when the service does. */
    boolean stopsWithTheService();

    @Override
    void close();
}
