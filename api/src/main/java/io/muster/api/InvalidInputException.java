package io.muster.api;

import org.jspecify.annotations.Nullable;

/** Input that cannot be accepted. The message names the cause and is fit to show to whoever sent it. */
public final class InvalidInputException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Refusal refusal;
    private final @Nullable String field;

    public InvalidInputException(String message) {
        this(Refusal.INVALID, message);
    }

    public InvalidInputException(Refusal refusal, String message) {
        this(refusal, message, null);
    }

    private InvalidInputException(Refusal refusal, String message, @Nullable String field) {
        super(message);
        this.refusal = refusal;
        this.field = field;
    }

    /** Refuses a field's value, so that whoever read the field can add its line. */
    public static void check(boolean valid, String field, String problem) {
        if (!valid) {
            throw new InvalidInputException(Refusal.INVALID, field + " " + problem, field);
        }
    }

    public Refusal refusal() {
        return refusal;
    }

    public @Nullable String field() {
        return field;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    /** The same refusal, led by where it was found: a file, a line, a job of a list. */
    public InvalidInputException at(String place) {
        return new InvalidInputException(refusal, place + ": " + getMessage());
    }
}
