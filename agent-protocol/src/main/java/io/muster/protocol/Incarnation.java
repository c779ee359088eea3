package io.muster.protocol;

import io.muster.api.feature.FeatureLevel;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Identifies one start of the agent program, and ends with the agent's {@link FeatureLevel}.
 *
 * <p>The level is part of this text because every release stores the text unchanged. So a new leader knows each agent's
 * level at once, and there is no separate field for an older release to drop.
 */
public final class Incarnation {
    private static final String LEVEL_PREFIX = ".level";
    private static final String OWN_LEVEL = LEVEL_PREFIX + FeatureLevel.SUPPORTED;
    private static final Pattern LEVEL = Pattern.compile(Pattern.quote(LEVEL_PREFIX) + "([1-9]\\d{0,3})$");

    private Incarnation() {}

    /** Appends the feature level of this release. */
    public static String of(String uniqueName) {
        return uniqueName + OWN_LEVEL;
    }

    /** An agent that reports no level has the first. */
    public static int levelOf(String incarnation) {
        if (incarnation.endsWith(OWN_LEVEL)) {
            return FeatureLevel.SUPPORTED;
        }
        Matcher level = LEVEL.matcher(incarnation);
        return level.find() ? Integer.parseInt(level.group(1)) : FeatureLevel.FIRST;
    }
}
