package io.muster.policies.ledger;

/**
 * What one account used in one hour.
 *
 * @param hour its start
 * @param revision counts its changes, since a lease that ends now changes the hours that it began in
 */
public record Bucket(long hour, Account account, Usage usage, long revision) {}
