package io.muster.settings;

import java.util.Locale;

/** The scheduling policies. */
public enum PolicyName {
    AFCFS(true),
    LJFS(true),
    BACKFILL(false);

    private final boolean earlyBinding;

    PolicyName(boolean earlyBinding) {
        this.earlyBinding = earlyBinding;
    }

    /**
     * Whether the policy queues a job's tasks on particular workers before the job starts. This divides the policies
     * into two families. An early-binding policy takes {@code alfThreshold} and {@code starvationLimit}. The other
     * family takes {@code waitCost} and {@code idleTimeout: auto}, and honours priorities, preemption, deadlines and
     * fair share.
     */
    public boolean isEarlyBinding() {
        return earlyBinding;
    }

    /** Returns whether this policy supports a pool setting with this value. */
    public boolean supports(String setting, String value) {
        return switch (setting) {
            case "alfThreshold", "starvationLimit" -> isEarlyBinding();
            case "waitCost" -> !isEarlyBinding();
            case "idleTimeout" -> !isEarlyBinding() || !PoolSettings.isAuto(value);
            default -> !isEarlyBinding() || !BackfillOptions.NAMES.contains(setting);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
