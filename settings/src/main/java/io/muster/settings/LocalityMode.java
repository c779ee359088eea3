package io.muster.settings;

import io.muster.api.document.Scalars;
import java.util.Locale;

/** How far a backfill pool goes to run a job on workers that already hold its files. */
public enum LocalityMode {
    OFF,
    /** A job takes the idle workers that hold most of its files. */
    PREFER,
    /** A job may also wait for busy workers that hold them. */
    WAIT;

    /** Also takes on, true and false, since a YAML 1.1 tool that rewrites the file turns a bare off into false. */
    static LocalityMode parse(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "true", "on" -> WAIT;
            case "false" -> OFF;
            default -> Scalars.choice(text, LocalityMode.class);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
