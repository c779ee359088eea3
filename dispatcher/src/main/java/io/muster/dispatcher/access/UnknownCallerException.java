package io.muster.dispatcher.access;

/** A request has no token that is accepted. The message never repeats what it had. */
public final class UnknownCallerException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnknownCallerException(String message) {
        super(message, null, false, false);
    }
}
