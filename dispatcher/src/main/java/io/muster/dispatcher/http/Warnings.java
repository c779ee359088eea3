package io.muster.dispatcher.http;

import io.muster.api.Text;
import io.muster.api.WarningHeader;
import io.muster.dispatcher.history.HistoryAnswer;
import io.vertx.core.MultiMap;
import io.vertx.ext.web.RoutingContext;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds warning headers to a response. */
final class Warnings {
    /** Clients and proxies refuse a response with large headers. */
    private static final int MAX_WARNINGS = 6;

    private Warnings() {}

    /** Returns the answer's value. */
    static <T> T addCaveat(RoutingContext context, HistoryAnswer<T> found) {
        String caveat = found.caveat();
        if (caveat != null) {
            add(context, WarningHeader.INCOMPLETE + caveat);
        }
        return found.value();
    }

    static void add(RoutingContext context, String warning) {
        MultiMap headers = context.response().headers();
        List<String> earlier = headers.getAll(WarningHeader.NAME);
        String value = WarningHeader.format(warning);
        if (earlier.size() < MAX_WARNINGS && !earlier.contains(value)) {
            headers.add(WarningHeader.NAME, value);
        }
    }

    /**
     * An unknown name is only a warning, because jobs outlive their pools and queues. If no queues are set, any name is
     * valid.
     */
    static void addIfUnknown(String filter, @Nullable String name, Collection<String> known, RoutingContext context) {
        if (name != null && !name.isEmpty() && !known.isEmpty() && !known.contains(name)) {
            add(
                    context,
                    "there is no " + filter + " " + Text.quote(name) + "; the " + filter + "s are "
                            + String.join(", ", known));
        }
    }
}
