package io.muster.api.feature;

import io.muster.api.job.JobSpec;
import io.muster.api.job.Replication;

/**
 * Numbers the features that not every release has, so that releases can be mixed during an upgrade.
 *
 * <p>A release adds a level when it adds a job field, a kind of stored record, or something that an agent must do. Each
 * dispatcher and agent reports the highest level that it supports.
 */
public final class FeatureLevel {
    /** The level of release 0.1.0, whose dispatchers and agents report no level. */
    public static final int FIRST = 1;

    /** The level of release 0.2.0. {@code docs/upgrading.md} lists what it adds. */
    public static final int SECOND = 2;

    /** The highest level that this release supports. */
    public static final int SUPPORTED = SECOND;

    private FeatureLevel() {}

    /**
     * Returns the level that every dispatcher must support to store this job. A field that agents never see raises only
     * this level, so that older agents can still run the job.
     */
    public static int neededBy(JobSpec job) {
        boolean isPlacedAsInFirst = job.minTasks() == null && job.mounts().isEmpty() && job.reservation() == null;
        boolean waitsAsInFirst =
                job.array() == null && job.speculate() == null && !job.hold() && job.startAfter() == null;
        return isPlacedAsInFirst && waitsAsInFirst ? agentLevelFor(job) : SECOND;
    }

    /** Returns the level that an agent must support to run this job. */
    public static int agentLevelFor(JobSpec job) {
        boolean startsAsInFirst = job.unset().isEmpty()
                && job.command().interpreter().isEmpty()
                && job.resources() == null
                && job.processesPerTask() == null
                && job.sealedEnv() == null
                && !job.apiToken();
        boolean endsAsInFirst = job.endsWith() == null
                && job.silenceLimit() == null
                && job.stopSignal() == null
                && job.warnBefore() == null
                && job.warnSignal() == null
                && job.signalTo() == null;
        boolean hasNoFiles =
                job.upload() == null && job.outputs().isEmpty() && job.inputs().isEmpty() && !job.checkpoint();
        boolean runsOnce = !Replication.isAskedBy(job) && job.maxReplicas() == null;
        return startsAsInFirst && endsAsInFirst && hasNoFiles && runsOnce ? FIRST : SECOND;
    }
}
