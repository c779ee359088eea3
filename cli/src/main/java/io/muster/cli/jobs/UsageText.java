package io.muster.cli.jobs;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.Quantities;
import io.muster.api.Text;
import io.muster.api.job.AttemptView;
import io.muster.api.job.CheaperShape;
import io.muster.api.job.JobView;
import io.muster.api.job.ResourceUsage;
import io.muster.api.job.Resources;
import io.muster.cli.console.Table;
import io.muster.cli.console.Units;
import io.muster.client.Console;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Renders what a job asked for beside what it has used. */
final class UsageText {
    private static final int MAX_RANKS = 16;

    private UsageText() {}

    static void addRows(JobView job, Table details) {
        Resources asked = job.spec().taskResources();
        if (!asked.isEmpty()) {
            details.add("Asked", asked.describe() + " for each task");
        }
        if (job.attempts().isEmpty()) {
            return;
        }
        AttemptView last = job.lastAttempt();
        if (last.shape() != null) {
            details.add(
                    "Shape",
                    last.shape()
                            + (last.resources() == null
                                    ? ""
                                    : ", with " + last.resources().describe()));
        }
        ResourceUsage usage = job.usage();
        if (usage != null) {
            addUsage(usage, last, asked, details);
        }
        CheaperShape cheaper = job.cheaperShape();
        if (cheaper != null) {
            details.add(
                    "Cheaper shape",
                    cheaper.name() + " would have done, and saved " + Units.money(cheaper.saving())
                            + " at the same run time; ask for at most "
                            + cheaper.resources().describe()
                            + (cheaper.resources().gpus() == 0 && asked.gpus() > 0 ? ", and no GPU" : ""));
        }
    }

    /** Prints a row for each of the first ranks. A single rank's figures are already among the job's details. */
    static void printRanks(AttemptView attempt) {
        List<@Nullable ResourceUsage> byRank = attempt.usageByRank();
        if (byRank == null || byRank.size() < 2) {
            return;
        }
        Table table = new Table("RANK", "CPU TIME", "PEAK MEMORY", "GPU TIME", "PEAK GPU MEMORY")
                .hideIfEmpty("GPU TIME", "PEAK GPU MEMORY");
        for (int rank = 0; rank < Math.min(MAX_RANKS, byRank.size()); rank++) {
            ResourceUsage used = byRank.get(rank);
            if (used == null) {
                table.add(rank, null, null, null, null);
            } else {
                table.add(
                        rank,
                        Units.seconds(used.cpuSeconds()),
                        used.peakMemoryBytes() == 0 ? null : Quantities.describeMemory(used.peakMemoryBytes()),
                        used.gpuSeconds() == null ? null : Units.seconds(used.gpuSeconds()),
                        used.peakGpuMemoryBytes() == null
                                ? null
                                : Quantities.describeMemory(used.peakGpuMemoryBytes()));
            }
        }
        Console.print("");
        table.print();
        if (byRank.size() > MAX_RANKS) {
            Console.print("... and " + Text.count(byRank.size() - MAX_RANKS, "more rank") + ", which --json lists");
        }
    }

    private static void addUsage(ResourceUsage usage, AttemptView last, Resources asked, Table details) {
        details.add(
                "CPU used",
                Units.seconds(usage.cpuSeconds())
                        + busiestRank(last, ResourceUsage::cpuSeconds, "CPUs")
                        + (asked.milliCpus() == 0 ? "" : " (asked for " + Quantities.toCpus(asked.milliCpus()) + ")"));
        if (usage.peakMemoryBytes() > 0) {
            details.add(
                    "Memory used",
                    Quantities.describeMemory(usage.peakMemoryBytes()) + " at the peak of the largest task"
                            + (asked.memoryBytes() == 0
                                    ? ""
                                    : " (asked for " + Quantities.describeMemory(asked.memoryBytes()) + ")"));
        }
        if (usage.gpuSeconds() != null) {
            details.add(
                    "GPU used",
                    Units.seconds(usage.gpuSeconds())
                            + busiestRank(last, used -> requireNonNullElse(used.gpuSeconds(), 0.0), "GPUs")
                            + (asked.gpus() == 0 ? "" : " (asked for " + asked.gpus() + ")"));
        } else if (asked.gpus() > 0) {
            details.add("GPU used", "not measured");
        }
        if (usage.peakGpuMemoryBytes() != null) {
            details.add(
                    "GPU memory",
                    Quantities.describeMemory(usage.peakGpuMemoryBytes()) + " at the peak of the largest task");
        }
    }

    /** Says how many CPUs or GPUs the attempt's busiest rank kept busy. Under a second, the figure would be noise. */
    private static String busiestRank(AttemptView attempt, ToDoubleFunction<ResourceUsage> seconds, String things) {
        Duration ran = Duration.between(attempt.startedAt(), requireNonNullElse(attempt.endedAt(), Instant.now()));
        if (attempt.usageByRank() == null || ran.toSeconds() < 1) {
            return "";
        }
        double most = attempt.usageByRank().stream()
                .filter(Objects::nonNull)
                .mapToDouble(seconds)
                .max()
                .orElse(0);
        return String.format(Locale.ROOT, "; the busiest task averaged %.2f %s", 1000 * most / ran.toMillis(), things);
    }
}
