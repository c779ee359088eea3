package io.muster.cli.demo;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.muster.client.CommandFailure;
import io.muster.client.Console;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Prints the demo's steps and events, and keeps track of its jobs and workers. */
final class DemoProgress {
    private final long startNanos = System.nanoTime();
    private final Set<String> started = new HashSet<>();
    private final Set<String> succeeded = new HashSet<>();
    private int workers;
    private int step;

    boolean hasStarted(String job) {
        return started.contains(job);
    }

    boolean hasSucceeded(String job) {
        return succeeded.contains(job);
    }

    int workers() {
        return workers;
    }

    int step() {
        return step;
    }

    void beginStep(String description) {
        step++;
        Console.printErr("");
        Console.printErr(step + ". " + description);
    }

    void print(String line) {
        Console.printErr(String.format(Locale.ROOT, "%5.1fs  %s", (System.nanoTime() - startNanos) / 1e9, line));
    }

    /** Prints a line that belongs to the one before it, such as a command's input or output. */
    void printDetail(String line) {
        Console.printErr(" ".repeat(10) + line);
    }

    /** Prints one line for all the events that have the same description. */
    void printEvents(List<JsonNode> events) {
        Map<String, List<String>> subjectsByDescription = new LinkedHashMap<>();
        for (JsonNode event : events) {
            String subject = event.path("subject").asText();
            String description = recordAndDescribe(event.path("type").asText(), subject, event.path("data"));
            if (!description.isEmpty()) {
                subjectsByDescription
                        .computeIfAbsent(description, same -> new ArrayList<>())
                        .add(subject);
            }
        }
        subjectsByDescription.forEach((description, subjects) -> print(String.join(" ", subjects) + " " + description));
    }

    private String recordAndDescribe(String type, String subject, JsonNode data) {
        String message = data.path("message").asText();
        JsonNode attempts = data.path("attempts");
        JsonNode lastAttempt = attempts.path(attempts.size() - 1);
        return switch (type) {
            case "muster.job.started", "muster.element.started" -> {
                started.add(subject);
                // An array has no attempts of its own.
                yield attempts.isEmpty() ? "" : "started on " + workersOf(lastAttempt);
            }
            case "muster.job.retrying" ->
                "will be retried: " + lastAttempt.path("message").asText();
            case "muster.job.succeeded" -> {
                succeeded.add(subject);
                yield "succeeded";
            }
            case "muster.worker.leased" -> {
                workers++;
                yield "leased: " + message;
            }
            case "muster.worker.released" -> {
                workers--;
                yield "released: " + message;
            }
            case "muster.worker.lost" -> "lost: " + message;
            case "muster.job.failed", "muster.job.cancelled" ->
                throw new CommandFailure("the sample job " + subject + " did not succeed: " + message);
            default -> "";
        };
    }

    private static String workersOf(JsonNode attempt) {
        return attempt.path("workers").valueStream().map(JsonNode::asText).collect(joining(" "));
    }
}
