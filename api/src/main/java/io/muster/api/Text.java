package io.muster.api;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/** Formats users' text and numbers for messages. */
public final class Text {
    private static final int QUOTED_LENGTH = 60;

    private Text() {}

    /** Quotes the text, shortened and on one line. */
    public static String quote(String text) {
        return "'" + printable(shorten(text, QUOTED_LENGTH)) + "'";
    }

    /** Hides what follows an equals sign in a field's name, because YAML reads KEY=secret in braces as one name. */
    public static String withoutValue(String name) {
        return name.replaceFirst("(?s)=.*", "=...");
    }

    public static String shorten(String text, int length) {
        return text.codePointCount(0, text.length()) <= length
                ? text
                : text.substring(0, text.offsetByCodePoints(0, length - 3)) + "...";
    }

    /** Escapes the control characters, which a terminal would otherwise act on. */
    public static String printable(String text) {
        StringBuilder shown = new StringBuilder();
        text.codePoints().forEach(character -> {
            if (character == '\n') {
                shown.append("\\n");
            } else if (Character.isISOControl(character) || Character.getType(character) == Character.FORMAT) {
                shown.append(String.format("\\u%04x", character));
            } else {
                shown.appendCodePoint(character);
            }
        });
        return shown.toString();
    }

    /** Returns "a, b, c", or "a, b and 7 more" if there are more than {@code limit} items. */
    public static String list(List<String> items, int limit) {
        return items.size() <= limit
                ? String.join(", ", items)
                : String.join(", ", items.subList(0, limit)) + " and " + (items.size() - limit) + " more";
    }

    /** Returns, for example, "1 worker" or "6 workers". */
    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    /** Rounds to two decimals and drops trailing zeros. */
    public static String number(double value) {
        return BigDecimal.valueOf(value)
                .setScale(2, RoundingMode.HALF_UP)
                .stripTrailingZeros()
                .toPlainString();
    }

    /** Returns the message of the deepest cause that has one. */
    public static String rootCauseMessage(Throwable failure) {
        String message = failure.toString();
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            message = requireNonNullElse(cause.getMessage(), message);
        }
        return message;
    }

    /** Makes text safe for a CSV cell: it is printable, and a spreadsheet does not take it for a formula. */
    public static String csvCell(String text) {
        String shown = printable(text);
        return shown.matches("(?s)\\s*[-=+@].*") ? "'" + shown : shown;
    }

    /** UTC by that name, and a fixed offset in its bare form, as people and browsers know them. */
    public static String zoneName(ZoneId zone) {
        return zone.normalized().equals(ZoneOffset.UTC)
                ? "UTC"
                : zone.normalized().getId();
    }
}
