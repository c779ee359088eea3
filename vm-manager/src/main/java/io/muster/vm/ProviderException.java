package io.muster.vm;

/** A provider cannot start with these settings. The message is for the operator. */
public final class ProviderException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ProviderException(String message) {
        super(message);
    }
}
