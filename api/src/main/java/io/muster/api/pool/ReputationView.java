package io.muster.api.pool;

/**
 * How a machine's replicas have fared against those of other machines.
 *
 * @param agreed its results that were part of a quorum
 * @param outvoted its results that a quorum contradicted
 * @param streak the results that have agreed since it was last outvoted
 * @param checkRate the share of its results of adaptive jobs that are checked; 1 until it is proven
 */
public record ReputationView(long agreed, long outvoted, long streak, double checkRate) {}
