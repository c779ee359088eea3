package io.muster.api.document;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Names;
import io.muster.api.Refusal;
import io.muster.api.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a mapping as typed values. Every error names the field and its line. */
public final class Fields {
    /** The line number of a value that came from a flag and not from a file. */
    private static final int NO_LINE = 0;

    private final Node.Mapping mapping;

    /** The prefix of a field's name in messages, such as {@code pools.gpu.}. It is empty at the top level. */
    private final String path;

    private Fields(Node.Mapping mapping, String path) {
        this.mapping = mapping;
        this.path = path;
    }

    public static Fields of(Node node, String what) {
        if (node instanceof Node.Mapping mapping) {
            return new Fields(mapping, "");
        }
        String problem = what + " must be a mapping of fields, not " + node.kind() + syntaxHint(node);
        throw withLine(new InvalidInputException(Refusal.MALFORMED, problem), node.line());
    }

    public static Fields empty() {
        return new Fields(new Node.Mapping(Map.of(), NO_LINE), "");
    }

    /** Returns the flag for a field, such as {@code --time-limit} for {@code timeLimit} and {@code --gpus} for {@code resources.gpu}. */
    public static String flagOf(String name) {
        if (name.startsWith("resources.")) {
            return flagOf(name.substring("resources.".length()).replaceFirst("^(cpu|gpu)$", "$1s"));
        }
        return "--" + name.replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
    }

    /** Returns a copy in which the given values replace those of the file, as flags do. */
    public Fields withOverrides(Map<String, String> replacements) {
        Map<String, Node.Member> members = new LinkedHashMap<>(mapping.members());
        replacements.forEach(
                (name, text) -> members.put(name, new Node.Member(new Node.Scalar(text, NO_LINE), NO_LINE)));
        return new Fields(new Node.Mapping(members, mapping.line()), path);
    }

    public Fields allowOnly(List<String> known) {
        return allowOnly(known, name -> Optional.empty());
    }

    /** Refuses unknown fields. For a name that {@code adviceOn} knows, its advice replaces the spelling suggestion. */
    public Fields allowOnly(List<String> known, Function<String, Optional<String>> adviceOn) {
        for (String name : names()) {
            if (!known.contains(name)) {
                String advice = ConfusableCharacters.describeFirst(name)
                        .map(character -> "it has " + character)
                        .or(() -> YamlErrors.causeIn(name))
                        .or(() -> adviceOn.apply(name))
                        .orElseGet(() -> Spelling.advice(name, known, "fields"));
                String message = "unknown field " + Text.quote(path + name) + "; " + advice;
                throw withLine(new InvalidInputException(Refusal.UNKNOWN_FIELD, message), lineOf(name));
            }
        }
        return this;
    }

    /** Refuses the name of a member, such as a pool, that would not be safe in a path, a URL or a label. */
    public void checkName(String name) {
        if (!Names.isValid(name)) {
            throw error(Text.quote(name), "is not a valid name: use letters, digits, '.', '_' and '-'");
        }
    }

    public Set<String> names() {
        return mapping.members().keySet();
    }

    public boolean has(String name) {
        return names().contains(name);
    }

    public boolean isList(String name) {
        return valueOf(name) instanceof Node.Sequence;
    }

    public boolean isMapping(String name) {
        return valueOf(name) instanceof Node.Mapping;
    }

    /** Whether the field is a list that starts with a single value, and not with a mapping or a list. */
    public boolean isListOfValues(String name) {
        return isList(name) && !items(name).isEmpty() && items(name).get(0) instanceof Node.Scalar;
    }

    public Optional<String> text(String name) {
        Node value = valueOf(name);
        return value == null ? Optional.empty() : Optional.of(textOf(value, name));
    }

    public String required(String name) {
        return text(name).orElseThrow(() -> error(name, "is required"));
    }

    public <T> Optional<T> get(String name, Function<String, T> parse) {
        Optional<String> text = text(name);
        try {
            return text.map(ConfusableCharacters::withPlainSpaces).map(parse);
        } catch (InvalidInputException e) {
            throw withLine(e.at(label(name)), lineOf(name));
        }
    }

    public List<String> texts(String name) {
        List<String> texts = new ArrayList<>();
        for (Node item : items(name)) {
            texts.add(textOf(item, "an item of " + name));
        }
        return List.copyOf(texts);
    }

    /** Reads a list, and takes a single value for a list of one. */
    public List<String> oneOrMore(String name) {
        return isList(name) ? texts(name) : text(name).map(List::of).orElse(List.of());
    }

    /** Reads a list whose items must all be known. The error uses the field's name as their plural, such as "pools". */
    public List<String> textsAmong(String name, Collection<String> known) {
        for (String text : texts(name)) {
            if (!known.contains(text)) {
                throw error(name, Text.quote(text) + " is not one of the " + name + ": " + String.join(", ", known));
            }
        }
        return texts(name);
    }

    public Map<String, String> textMap(String name) {
        return section(name).toTextMap();
    }

    /** Returns all the fields, each of which must be a single value. */
    public Map<String, String> toTextMap() {
        Map<String, String> texts = new LinkedHashMap<>();
        names().forEach(key -> texts.put(key, text(key).orElseThrow()));
        return texts;
    }

    /** Returns the mapping under this name, or an empty one if the field is absent or blank. */
    public Fields section(String name) {
        Node value = valueOf(name);
        return sectionOf(
                value == null || value instanceof Node.Null ? new Node.Mapping(Map.of(), lineOf(name)) : value, name);
    }

    public List<Fields> sections(String name) {
        return items(name).stream().map(item -> sectionOf(item, name)).toList();
    }

    /** Returns the whole mapping as JSON, for a section that another program interprets. Scalars become strings. */
    public String toJson() {
        return new String(Json.write(requireNonNull(toPlainValue(mapping))), UTF_8);
    }

    /** Runs a validating constructor. If it refuses a field, the error gets that field's line. */
    public <T> T build(Supplier<T> constructor) {
        try {
            return constructor.get();
        } catch (InvalidInputException e) {
            String field = e.field();
            throw field == null ? e : error(field, e.getMessage().substring(field.length() + 1));
        }
    }

    public InvalidInputException error(String name, String problem) {
        return withLine(new InvalidInputException(label(name) + " " + problem), lineOf(name));
    }

    /** Prefixes a warning with the field's line and name, in the same form as an error. */
    public String formatWarning(String name, String warning) {
        return error(name, warning).getMessage();
    }

    /**
     * YAML reads {@code key: value} as plain text if the colon or the space is mistyped, so this explains that mistake.
     */
    private static String syntaxHint(Node value) {
        return value instanceof Node.Scalar scalar
                ? YamlErrors.causeIn(scalar.text()).map(cause -> "; " + cause).orElse("")
                : "";
    }

    private static @Nullable Object toPlainValue(Node node) {
        if (node instanceof Node.Mapping fields) {
            Map<String, Object> members = new TreeMap<>();
            fields.members()
                    .forEach((name, member) -> members.compute(name, (same, absent) -> toPlainValue(member.value())));
            return members;
        }
        if (node instanceof Node.Sequence list) {
            return list.items().stream().map(Fields::toPlainValue).toList();
        }
        return node instanceof Node.Scalar scalar ? scalar.text() : null;
    }

    private Fields sectionOf(Node value, String name) {
        if (value instanceof Node.Mapping section) {
            return new Fields(section, path + name + ".");
        }
        throw wrongKind(value, name, "a mapping");
    }

    private List<Node> items(String name) {
        Node value = valueOf(name);
        if (value == null) {
            return List.of();
        }
        if (value instanceof Node.Sequence list) {
            return list.items();
        }
        throw wrongKind(value, name, "a list");
    }

    private String textOf(Node value, String name) {
        if (value instanceof Node.Scalar scalar) {
            return scalar.text();
        }
        throw wrongKind(value, name, "a single value");
    }

    private InvalidInputException wrongKind(Node value, String name, String expected) {
        String problem = value instanceof Node.Null
                ? " is null; "
                        + ConfusableCharacters.describeFirst(name)
                                .map(character -> "it has " + character)
                                .orElse("give it a value or leave it out")
                : " must be " + expected + ", not " + value.kind() + syntaxHint(value);
        String shown = Text.printable(Text.shorten(path + Text.withoutValue(name), 200));
        return withLine(new InvalidInputException(shown + problem), value.line());
    }

    private @Nullable Node valueOf(String name) {
        Node.Member member = mapping.members().get(name);
        return member == null ? null : member.value();
    }

    /** Returns the name as the user wrote it: a field's path, or a flag. */
    private String label(String name) {
        return has(name) && lineOf(name) == NO_LINE ? flagOf(name) : path + name;
    }

    private int lineOf(String name) {
        Node.Member member = mapping.members().get(name);
        return member == null ? mapping.line() : member.line();
    }

    private static InvalidInputException withLine(InvalidInputException error, int line) {
        return line == NO_LINE ? error : error.at("line " + line);
    }
}
