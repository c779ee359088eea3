package io.muster.settings;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Durations;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.time.Duration;
import java.util.List;

/**
 * How much the service holds, and for how long.
 *
 * @param unfinishedJobs the limit on unfinished jobs. The size of the heap imposes another
 * @param workerSilence how long an agent may stay silent before its worker counts as lost
 * @param execSessions how many sessions of {@code muster exec} may be open at once. 0 turns it off
 */
public record Limits(
        int unfinishedJobs,
        int finishedJobs,
        Duration finishedJobAge,
        Duration costAge,
        long taskOutput,
        long totalOutput,
        Duration outputAge,
        Duration workerSilence,
        int execSessions) {
    private static final Duration THIRTEEN_MONTHS = Duration.ofDays(366 + 31);

    public Limits {
        check(unfinishedJobs >= 1, "unfinishedJobs", "must be at least 1");
        check(finishedJobs >= 1, "finishedJobs", "must be at least 1");
        check(finishedJobAge.toSeconds() >= 1, "finishedJobAge", "must be at least 1s");
        check(costAge.toDays() >= 32, "costAge", "must be at least 32d, which covers the month of a budget");
        check(taskOutput >= 1 << 10, "taskOutput", "must be at least 1KiB");
        check(totalOutput >= 1 << 20, "totalOutput", "must be at least 1MiB");
        check(outputAge.toSeconds() >= 1, "outputAge", "must be at least 1s");
        check(workerSilence.toSeconds() >= 3, "workerSilence", "must be at least 3s");
        check(execSessions >= 0 && execSessions <= 1000, "execSessions", "must be from 0 to 1,000");
    }

    static Limits read(Fields fields) {
        fields.allowOnly(List.of(
                "unfinishedJobs",
                "finishedJobs",
                "finishedJobAge",
                "costAge",
                "taskOutput",
                "totalOutput",
                "outputAge",
                "workerSilence",
                "execSessions"));
        return fields.build(() -> new Limits(
                fields.get("unfinishedJobs", Scalars::integer).orElse(Integer.MAX_VALUE),
                fields.get("finishedJobs", Scalars::integer).orElse(200_000),
                fields.get("finishedJobAge", Durations::parse).orElse(Duration.ofDays(7)),
                fields.get("costAge", Durations::parse).orElse(THIRTEEN_MONTHS),
                fields.get("taskOutput", Scalars::bytes).orElse(16L << 20),
                fields.get("totalOutput", Scalars::bytes).orElse(2L << 30),
                fields.get("outputAge", Durations::parse).orElse(Duration.ofDays(7)),
                fields.get("workerSilence", Durations::parse).orElse(Duration.ofSeconds(30)),
                fields.get("execSessions", Scalars::integer).orElse(64)));
    }
}
