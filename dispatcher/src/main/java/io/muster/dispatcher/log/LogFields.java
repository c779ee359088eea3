package io.muster.dispatcher.log;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.muster.api.Text;
import java.util.Map;
import java.util.function.Consumer;
import org.jboss.logging.MDC;

/** Writes an event to the log as named fields, for both the text and the JSON format. */
public final class LogFields {
    /** The system property that turns the JSON format on. */
    public static final String JSON_FORMAT = "quarkus.log.console.json.enabled";

    private LogFields() {}

    static void write(String subject, Map<String, String> fields, Consumer<String> log) {
        // The JSON format writes the diagnostic context as fields. The text format has no use for it.
        Map<String, String> context = Boolean.getBoolean(JSON_FORMAT) ? fields : Map.of();
        context.forEach(MDC::put);
        log.accept(textOf(subject, fields));
        context.keySet().forEach(MDC::remove);
    }

    /** Formats one line of {@code key=value} pairs. No value can end the line, forge a field or control a terminal. */
    static String textOf(String subject, Map<String, String> fields) {
        StringBuilder line = new StringBuilder(subject);
        fields.forEach(
                (name, value) -> line.append(' ').append(name).append('=').append(quoted(value)));
        return line.toString();
    }

    private static String quoted(String value) {
        if (needsNoQuotes(value)) {
            return value;
        }
        String escaped = new String(JsonStringEncoder.getInstance().quoteAsString(value));
        // Some readers of logs take Unicode's two separators for line ends.
        return '"' + Text.printable(escaped).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + '"';
    }

    private static boolean needsNoQuotes(String value) {
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c >= 128 || !(Character.isLetterOrDigit(c) || "_.@/:+-".indexOf(c) >= 0)) {
                return false;
            }
        }
        return !value.isEmpty();
    }
}
