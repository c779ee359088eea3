package io.muster.settings;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Durations;
import io.muster.api.Text;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The operator's programs that create, delete and list the machines of a pool with {@code provider: command}. Each is
 * a program and its arguments.
 *
 * @param server the dispatcher's URL, as seen from a machine
 * @param env variables for all three programs
 * @param timeout how long one run of a program may take
 * @param concurrency how many runs of {@code create} there may be at once, and how many of {@code delete}
 */
public record CommandSettings(
        List<String> create,
        List<String> delete,
        List<String> list,
        String server,
        Map<String, String> env,
        Duration timeout,
        Duration listInterval,
        int concurrency) {
    private static final List<String> KNOWN =
            List.of("create", "delete", "list", "server", "env", "timeout", "listInterval", "concurrency");

    public CommandSettings {
        checkProgram("create", create);
        checkProgram("delete", delete);
        checkProgram("list", list);
        check(isServerUrl(server), "server", "must be a URL without a path, such as https://muster.internal:8080");
        env.forEach(CommandSettings::checkVariable);
        checkPeriod("timeout", timeout);
        checkPeriod("listInterval", listInterval);
        check(concurrency >= 1 && concurrency <= 64, "concurrency", "must be from 1 to 64");
    }

    /** Returns null for a pool of another provider. */
    static @Nullable CommandSettings read(ProviderName provider, Fields pool) {
        if (provider != ProviderName.COMMAND) {
            if (pool.has("command")) {
                throw pool.error("command", "needs provider: command");
            }
            return null;
        }
        if (!pool.has("pricePerHour") && pool.section("shapes").names().isEmpty()) {
            throw pool.error("pricePerHour", "is required for provider: command");
        }
        Fields fields = pool.section("command").allowOnly(KNOWN);
        return fields.build(() -> new CommandSettings(
                readProgram(fields, "create"),
                readProgram(fields, "delete"),
                readProgram(fields, "list"),
                fields.required("server"),
                Map.copyOf(fields.textMap("env")),
                fields.get("timeout", Durations::parse).orElse(Duration.ofMinutes(5)),
                fields.get("listInterval", Durations::parse).orElse(Duration.ofSeconds(30)),
                fields.get("concurrency", Scalars::integer).orElse(8)));
    }

    /** Whether a machine that the other settings created is what these would create. */
    public boolean createsSameMachinesAs(CommandSettings other) {
        return create.equals(other.create) && env.equals(other.env) && server.equals(other.server);
    }

    /** Leaves out the arguments and the variables, which may be secret. */
    @Override
    public String toString() {
        return "command " + create.get(0);
    }

    private static List<String> readProgram(Fields fields, String name) {
        List<String> words = fields.oneOrMore(name);
        if (!fields.isList(name) && words.stream().anyMatch(word -> word.contains(" "))) {
            throw fields.error(
                    name, "is not run by a shell; write it as a list, such as [./machines.sh, " + name + "]");
        }
        return words;
    }

    private static void checkProgram(String name, List<String> words) {
        check(!words.isEmpty() && !words.get(0).isBlank(), name, "is required, and names a program");
        check(words.stream().noneMatch(word -> word.contains("\0")), name, "must not contain a NUL character");
    }

    private static void checkVariable(String name, String value) {
        String shown = Text.quote(Text.withoutValue(name));
        check(name.matches("[A-Za-z_][A-Za-z0-9_]*"), "env", "has " + shown + ", which is no name for a variable");
        check(!name.startsWith("MUSTER_"), "env", "has " + shown + ", but Muster sets the MUSTER_ variables itself");
        check(!value.contains("\0"), "env", "has a NUL character in the value of " + shown);
    }

    private static void checkPeriod(String name, Duration period) {
        check(
                period.compareTo(Duration.ofSeconds(1)) >= 0 && period.compareTo(Duration.ofHours(1)) <= 0,
                name,
                "must be from 1s to 1h");
    }

    private static boolean isServerUrl(String url) {
        try {
            return url.matches("https?://[^/?#@]+") && new URI(url).getHost() != null;
        } catch (URISyntaxException e) {
            return false;
        }
    }
}
