package io.muster.slurm.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A line of {@code squeue} or {@code sinfo}, as {@code -o} or {@code -O} describes it. */
record LineFormat<T>(List<Column<T>> columns, boolean hasBars) {
    private static final Pattern SHORT_FORM = Pattern.compile("(\\.?)([0-9]{0,4})(.?)(.*)", Pattern.DOTALL);
    private static final Pattern LONG_FORM = Pattern.compile("([^:]*)(:(\\.?)([0-9]{0,4})(.*))?", Pattern.DOTALL);
    private static final int LONG_FORM_WIDTH = 20;

    /**
     * A field and the text that follows it.
     *
     * @param field null for text alone
     * @param width 0 for as much as the value needs
     */
    record Column<T>(@Nullable Field<T> field, int width, boolean isRightAligned, String suffix) {}

    /** Reads a format such as {@code %.18i %R}. As on Slurm, an unknown letter is reported, and printed as it is. */
    static <T> LineFormat<T> ofLetters(String format, List<Field<T>> fields, Consumer<String> unknown) {
        List<String> parts = List.of(format.split("%", -1));
        List<Column<T>> columns = new ArrayList<>(List.of(new Column<>(null, 0, false, parts.get(0))));
        for (String part : parts.subList(1, parts.size())) {
            Matcher form = SHORT_FORM.matcher(part);
            if (!part.isEmpty() && form.matches()) {
                Field<T> field = Field.find(fields, "%" + form.group(3)).orElse(null);
                if (field == null) {
                    unknown.accept(form.group(3));
                }
                columns.add(new Column<>(
                        field,
                        Integer.parseInt("0" + form.group(2)),
                        !form.group(1).isEmpty(),
                        field == null ? "%" + part : form.group(4)));
            }
        }
        return new LineFormat<>(columns, format.contains("|"));
    }

    /** Reads a format such as {@code JobID:.18,State:|}. As on Slurm, an unknown name is reported and left out. */
    static <T> LineFormat<T> ofNames(String format, List<Field<T>> fields, Consumer<String> unknown) {
        List<Column<T>> columns = new ArrayList<>();
        for (String part : format.split(",", -1)) {
            Matcher form = LONG_FORM.matcher(part);
            if (!part.isEmpty() && form.matches()) {
                Field<T> field = Field.find(fields, form.group(1).toLowerCase(Locale.ROOT))
                        .orElse(null);
                if (field == null) {
                    unknown.accept(form.group(1));
                } else if (form.group(2) == null) {
                    columns.add(new Column<>(field, LONG_FORM_WIDTH, false, ""));
                } else {
                    columns.add(new Column<>(
                            field,
                            Integer.parseInt("0" + form.group(4)),
                            !form.group(3).isEmpty(),
                            form.group(5)));
                }
            }
        }
        return new LineFormat<>(columns, format.contains("|"));
    }

    /** Cuts the text or pads it. */
    static String fit(String text, int width, boolean isRightAligned) {
        int room = width - text.codePointCount(0, text.length());
        if (room < 0) {
            return text.substring(0, text.offsetByCodePoints(0, width));
        }
        return isRightAligned ? " ".repeat(room) + text : text + " ".repeat(room);
    }

    Stream<Field<T>> fields() {
        return columns.stream().flatMap(column -> Stream.ofNullable(column.field()));
    }

    String header() {
        return line(Field::header);
    }

    String row(T row) {
        return line(field -> field.value().apply(row));
    }

    private String line(Function<Field<T>, Object> valueOf) {
        StringBuilder line = new StringBuilder();
        for (Column<T> column : columns) {
            if (column.field() != null) {
                Object value = valueOf.apply(column.field());
                String text = Notation.escape(Notation.printable(value.toString()), hasBars ? "|" : "");
                int least = value instanceof Field.Ranked ranked && ranked.isDuration() ? text.length() : 0;
                line.append(column.width() <= least ? text : fit(text, column.width(), column.isRightAligned()));
            }
            line.append(column.suffix());
        }
        return line.toString();
    }
}
