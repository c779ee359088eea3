package io.muster.api.exec;

import static io.muster.api.InvalidInputException.check;

import java.util.regex.Pattern;

/**
 * The user's terminal. A size of 0 is unknown.
 *
 * @param type the value of {@code TERM}
 */
public record ExecTerminal(String type, int rows, int columns) {
    private static final int MAX_SIZE = 65_535;
    private static final Pattern TYPE = Pattern.compile("[\\w.+-]{1,64}");

    public ExecTerminal {
        check(TYPE.matcher(type).matches(), "type", "must name a type of terminal, such as xterm-256color");
        check(rows >= 0 && rows <= MAX_SIZE, "rows", "must be from 0 to 65,535");
        check(columns >= 0 && columns <= MAX_SIZE, "columns", "must be from 0 to 65,535");
    }
}
