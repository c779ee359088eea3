package io.muster.api.report;

import java.util.List;

/** What {@code muster simulate --replication} finds, with one row for each way of replicating the same jobs. */
public record ReplicationResult(List<Row> results) {

    /**
     * The counts are sums over the runs, and the other figures are means.
     *
     * @param wrong the jobs that succeeded with a wrong result
     * @param failed the jobs that found no quorum
     * @param extraWorkPercent the busy time beyond that of running each job once
     */
    public record Row(
            String replication, long jobs, long wrong, long failed, double extraWorkPercent, double makespanSeconds) {}
}
