package io.muster.agent.posix;

import java.io.IOException;

/** A program could not be started, and none of it has run. */
public final class SpawnException extends IOException {
    private static final long serialVersionUID = 1;

    private final int errno;

    SpawnException(String message, int errno) {
        super(message);
        this.errno = errno;
    }

    public int errno() {
        return errno;
    }
}
