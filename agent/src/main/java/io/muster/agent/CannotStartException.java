package io.muster.agent;

/** A task's command cannot be started, through the fault of the job. The exit codes are those of a shell. */
final class CannotStartException extends Exception {
    static final int CANNOT_RUN = 126;
    static final int NOT_FOUND = 127;

    private static final long serialVersionUID = 1;

    final int exitCode;

    CannotStartException(int exitCode, String message) {
        super(message);
        this.exitCode = exitCode;
    }
}
