package io.muster.api.document;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds Unicode characters that look like a space, a quote, a dash or a colon. Web pages, chat programs and word
 * processors put them into copied text, and they are hard to see in an editor.
 */
public final class ConfusableCharacters {
    private static final String SPACE = "[\\p{Zs}\\u200B\\u2060\\uFEFF&&[^ ]]";
    private static final String PUNCTUATION =
            "[\\u2018\\u2019\\u201C\\u201D\\u201E\\u2010-\\u2015\\u2212\\u2022\\uFF1A]";
    private static final Pattern SPACES = Pattern.compile(SPACE);
    private static final Pattern ANY = Pattern.compile(SPACE + "|" + PUNCTUATION);

    /** Matches a line of YAML up to a confusable character in its indentation, in its key, or just after its colon. */
    private static final Pattern IN_SYNTAX =
            Pattern.compile("[- ]*+(?:[\\w./\"'-]++ *+:?)?(" + SPACE + "|" + PUNCTUATION + ")");

    /**
     * Matches only where a shell needs the plain character, because typographic marks inside a sentence are intended.
     */
    private static final Pattern IN_COMMAND =
            Pattern.compile(SPACE + "|(?<![^ ])[\\u2013\\u2014](?=\\p{Alpha})|(?<![^ =])[\\u2018\\u201C]");

    private ConfusableCharacters() {}

    /** Describes the first confusable character in the text. */
    public static Optional<String> describeFirst(String text) {
        return ANY.matcher(text).results().findFirst().map(found -> describe(found.group()));
    }

    public static Optional<String> describeFirstInCommand(String command) {
        return IN_COMMAND.matcher(command).results().findFirst().map(found -> describe(found.group()));
    }

    /** Describes a confusable character that keeps this line of YAML from being a field or a list item. */
    static Optional<String> describeInYamlSyntax(String line) {
        Matcher start = IN_SYNTAX.matcher(line);
        return start.lookingAt() ? Optional.of(describe(start.group(1))) : Optional.empty();
    }

    /** Replaces every kind of space with a plain one. That is safe in a number, a duration or a choice. */
    static String withPlainSpaces(String value) {
        for (int index = 0; index < value.length(); index++) {
            if (value.charAt(index) >= 128) {
                return SPACES.matcher(value).replaceAll(" ").strip();
            }
        }
        return value;
    }

    private static String describe(String character) {
        int code = character.codePointAt(0);
        return "the character U+%04X (%s)"
                .formatted(code, Character.getName(code).toLowerCase(Locale.ROOT));
    }
}
