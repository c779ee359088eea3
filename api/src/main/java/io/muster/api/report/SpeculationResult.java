package io.muster.api.report;

import java.util.List;

/** What {@code muster simulate --speculate} finds. The first row is without copies, and the others have one share each. */
public record SpeculationResult(List<Row> results) {
    /**
     * Each figure is a mean over the runs.
     *
     * @param busySeconds the worker time of all attempts
     * @param cost that of the workers' leases, idle time included
     */
    public record Row(
            String speculate,
            double makespanSeconds,
            double busySeconds,
            double cost,
            double copies,
            double copiesThatWon) {}
}
