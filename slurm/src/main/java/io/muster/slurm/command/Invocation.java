package io.muster.slurm.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.HiddenVariables;
import io.muster.client.ApiClient;
import io.muster.client.Console;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One use of a command.
 *
 * @param environment the caller's variables, including those that the launcher has hidden from this JVM
 * @param login the caller's user name on this machine
 */
public record Invocation(
        String program,
        List<String> arguments,
        Map<String, String> environment,
        Path folder,
        String login,
        ApiClient client) {
    /** The release of Slurm whose behaviour the commands follow. Tools choose their flags by this number. */
    public static final String VERSION = "slurm-muster 22.05.8";

    public static Invocation ofThisProcess(String program, List<String> arguments, ApiClient client) {
        Map<String, String> environment = HiddenVariables.restore(System.getenv());
        // bin/muster passes the caller's exported functions on in this form.
        String functions =
                new String(Base64.getMimeDecoder().decode(environment.getOrDefault("MUSTER_FUNCTIONS", "")), UTF_8);
        Stream.of(functions.split("\0", -1))
                .map(function -> function.split("=", 2))
                .filter(function -> function.length == 2)
                .forEach(function -> environment.put(function[0], function[1]));
        // Java has "?" for a user whom the system does not list, as in many containers.
        String ofProcess = System.getProperty("user.name").replace("?", environment.getOrDefault("USER", "?"));
        // A job acts for its submitter, whichever user its worker runs as.
        String login = environment.getOrDefault("SLURM_JOB_USER", ofProcess);
        return new Invocation(program, arguments, environment, Path.of("").toAbsolutePath(), login, client);
    }

    /** Returns the variable's value, unless it is absent or empty. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }

    /** Looks for a file on PATH and then in the caller's folder, unless its name has a slash. */
    public Optional<Path> find(String name) {
        return SearchPath.filesNamed(name, variable("PATH").orElse(""), folder).findFirst();
    }

    public void inform(String message) {
        Console.printErr(program + ": " + message);
    }

    public void warn(String message) {
        inform("warning: " + message);
    }

    public void error(String message) {
        inform("error: " + message);
    }
}
