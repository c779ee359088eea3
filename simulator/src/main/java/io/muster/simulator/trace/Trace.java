package io.muster.simulator.trace;

import io.muster.simulator.Arrival;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Jobs to replay.
 *
 * @param jobs in order of submission; those of one instant stay in the order given
 * @param skipped the rows left out, counted by cause
 */
public record Trace(List<Arrival> jobs, Map<String, Long> skipped) {
    public Trace {
        jobs = jobs.stream().sorted(Comparator.comparingLong(Arrival::submit)).toList();
        skipped = Collections.unmodifiableMap(new TreeMap<>(skipped));
    }

    /** Leaves out the jobs that a pool of this size refuses. */
    public Trace fitting(int maxWorkers) {
        List<Arrival> fitting =
                jobs.stream().filter(job -> job.tasks() <= maxWorkers).toList();
        Map<String, Long> causes = new TreeMap<>(skipped);
        if (fitting.size() < jobs.size()) {
            causes.put("wider than maxWorkers", (long) jobs.size() - fitting.size());
        }
        return new Trace(fitting, causes);
    }
}
