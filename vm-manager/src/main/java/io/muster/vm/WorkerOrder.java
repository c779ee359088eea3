package io.muster.vm;

/**
 * A worker to make.
 *
 * @param credential what its agent calls in with
 */
public record WorkerOrder(String id, String pool, String credential) {
    @Override
    public String toString() {
        return id;
    }
}
