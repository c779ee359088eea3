package io.muster.simulator.trace;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.muster.api.job.Resources;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads LSF's lsb.acct, which has a JOB_FINISH record for each run of a job or of an array's element. A job that was
 * resized has its last size throughout.
 */
final class LsfReader implements AccountingFormat.RecordReader {
    private static final Pattern RUSAGE = Pattern.compile("rusage ?\\[([^]]*)]");
    /** A reservation in phases, such as {@code mem=(500 200)}, is read as its largest amount. */
    private static final String AMOUNT =
            " ?= ?\\(?(" + LogValues.NUMBER + ")([KMGTPE]?)B?(?:[ \\w.]*\\))?(?:/(task|host|job))?";

    private static final Pattern MEMORY = Pattern.compile("(?i)\\bmem" + AMOUNT);
    private static final Pattern PHASE = Pattern.compile("(?i)(" + LogValues.NUMBER + ")([KMGTPE]?)");
    private static final Pattern GPUS = Pattern.compile("(?i)\\bngpus(?:_physical|_shared|_excl_[pt])?" + AMOUNT);
    private static final Pattern CPUS_PER_SLOT =
            Pattern.compile("affinity ?\\[ ?(?:core|thread)\\((\\d{1,4})[^)]*\\)+(?:\\*(\\d{1,4}))?");
    private static final Pattern COMPOUND = Pattern.compile("} ?(\\+|\\|\\|)|rusage ?\\[[^]]*\\|\\|");

    private final JobRuns runs;
    private final TraceHints hints;

    LsfReader(JobRuns runs, TraceHints hints) {
        this.runs = runs;
        this.hints = hints;
    }

    @Override
    public void read(String line) {
        if (!LsfRecord.isJobFinish(line)) {
            runs.skip(SkipReason.OTHER_EVENT);
            return;
        }
        LsfRecord record = new LsfRecord(line);
        if (record.startTime() == 0) {
            runs.skip(SkipReason.NEVER_STARTED);
            return;
        }
        Set<Assumption> assumed = EnumSet.noneOf(Assumption.class);
        if (record.beginTime() > record.submitTime()) {
            assumed.add(Assumption.HELD);
        }
        if (record.hasDependencies()) {
            assumed.add(Assumption.DEPENDENT);
        }
        Map<String, Long> slots = record.slotsByHost();
        Resources resources = hints.readsResources() && !slots.isEmpty()
                ? totals(record, slots, assumed).forEachOf(slots.size(), null, assumed::add)
                : Resources.NONE;
        JobRun.Times times = new JobRun.Times(
                Math.max(record.submitTime(), record.beginTime()),
                record.startTime(),
                record.endTime(),
                record.runTime());
        runs.add(new JobRun(record.id(), record.user(), times, record.runLimit(), slots.size(), resources, assumed));
    }

    private JobTotals totals(LsfRecord record, Map<String, Long> slotsByHost, Set<Assumption> assumed) {
        String requirement = record.requirement();
        if (!record.hasEffectiveRequirement()) {
            assumed.add(Assumption.OWN_REQUIREMENT);
        }
        if (COMPOUND.matcher(requirement).find()) {
            assumed.add(Assumption.COMPOUND);
        }
        if (record.isExclusive()) {
            assumed.add(Assumption.EXCLUSIVE);
        }
        if (new HashSet<>(slotsByHost.values()).size() > 1) {
            assumed.add(Assumption.UNEVEN);
        }
        long slots = slotsByHost.values().stream().mapToLong(Long::longValue).sum();
        int hosts = slotsByHost.size();
        String reserved = RUSAGE.matcher(requirement)
                .results()
                .map(section -> section.group(1))
                .collect(joining(","));
        return new JobTotals(
                slots * cpusPerSlot(requirement),
                JobTotals.askedOrUsed(memory(reserved, slots, hosts, assumed), record.peakMemory(), assumed),
                gpus(reserved, slots, hosts, assumed));
    }

    private static double cpusPerSlot(String requirement) {
        Matcher affinity = CPUS_PER_SLOT.matcher(requirement);
        return affinity.find()
                ? Double.parseDouble(affinity.group(1)) * Double.parseDouble(requireNonNullElse(affinity.group(2), "1"))
                : 1;
    }

    private double memory(String reserved, long slots, int hosts, Set<Assumption> assumed) {
        Matcher amount = MEMORY.matcher(reserved);
        if (!amount.find()) {
            return 0;
        }
        SiteHints site = hints.site();
        String unit = amount.group(2);
        if (unit.isEmpty()) {
            unit = requireNonNullElse(site.memoryUnit(), SiteHints.MemoryUnit.MB)
                    .name();
            if (site.memoryUnit() == null) {
                assumed.add(Assumption.MEMORY_IN_MB);
            }
        }
        if (slots > 1 && amount.group(3) == null && site.memoryPer() == null) {
            assumed.add(Assumption.MEMORY_PER_HOST);
        }
        String firstUnit = unit;
        double largest = PHASE.matcher(amount.group())
                .results()
                .mapToDouble(phase ->
                        LogValues.bytes(phase.group(1), phase.group(2).isEmpty() ? firstUnit : phase.group(2), 1024))
                .max()
                .orElseThrow();
        return scopeOf(amount, site.memoryPer()).total(largest, slots, hosts);
    }

    private double gpus(String reserved, long slots, int hosts, Set<Assumption> assumed) {
        Matcher amount = GPUS.matcher(reserved);
        if (!amount.find()) {
            return 0;
        }
        if (slots > 1 && amount.group(3) == null && hints.site().gpusPer() == null) {
            assumed.add(Assumption.GPUS_PER_HOST);
        }
        return scopeOf(amount, hints.site().gpusPer()).total(Double.parseDouble(amount.group(1)), slots, hosts);
    }

    /** The job's own suffix, such as {@code /task}, overrides the site's setting. */
    private static SiteHints.Scope scopeOf(Matcher amount, SiteHints.@Nullable Scope ofSite) {
        return switch (requireNonNullElse(amount.group(3), "").toLowerCase(Locale.ROOT)) {
            case "task" -> SiteHints.Scope.SLOT;
            case "host" -> SiteHints.Scope.HOST;
            case "job" -> SiteHints.Scope.JOB;
            default -> requireNonNullElse(ofSite, SiteHints.Scope.HOST);
        };
    }
}
