package io.muster.dispatcher.log;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.muster.api.Text;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jboss.logging.MDC;

/** Writes an event to the log as named fields, for both the text and the JSON format. */
final class LogFields {
    private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("[\\w.@/:+-]+");

    private LogFields() {}

    static void write(String subject, Map<String, String> fields, Consumer<String> log) {
        // The JSON format writes the diagnostic context as fields.
        fields.forEach(MDC::put);
        log.accept(textOf(subject, fields));
        fields.keySet().forEach(MDC::remove);
    }

    /** Formats one line of {@code key=value} pairs. No value can end the line, forge a field or control a terminal. */
    static String textOf(String subject, Map<String, String> fields) {
        return fields.entrySet().stream()
                .map(field -> field.getKey() + "=" + quoted(field.getValue()))
                .collect(joining(" ", subject + " ", ""));
    }

    private static String quoted(String value) {
        if (NEEDS_NO_QUOTES.matcher(value).matches()) {
            return value;
        }
        String escaped = new String(JsonStringEncoder.getInstance().quoteAsString(value));
        // Some readers of logs take Unicode's two separators for line ends.
        return '"' + Text.printable(escaped).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + '"';
    }
}
