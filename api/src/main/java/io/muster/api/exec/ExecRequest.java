package io.muster.api.exec;

import static io.muster.api.InvalidInputException.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a command to be run inside one task of a running job.
 *
 * @param command a program and its arguments, or empty for a shell
 * @param terminal the pseudo-terminal that the command gets, or null for three pipes
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ExecRequest(
        int rank, List<String> command, @Nullable ExecTerminal terminal) {
    public static final int MAX_COMMAND_BYTES = 64 << 10;

    public ExecRequest {
        command = List.copyOf(command);
        check(rank >= 0, "rank", "must not be negative");
        check(command.isEmpty() || !command.get(0).isEmpty(), "command", "must begin with a program");
        check(command.stream().noneMatch(word -> word.contains("\0")), "command", "must not contain a NUL character");
        check(
                String.join(" ", command).getBytes(UTF_8).length <= MAX_COMMAND_BYTES,
                "command",
                "is past the limit of 64 KiB; send a longer script on standard input");
    }
}
