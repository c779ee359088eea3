package io.muster.api.settings;

import java.util.Locale;

/** The scheduling policies. */
public enum PolicyName {
    AFCFS,
    LJFS;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
