package io.muster.policies.model;

/**
 * The one span of time in which a job may wait for workers that hold its files, before its next attempt.
 *
 * @param until when the wait has become as long as the fetch that it was to save
 * @param missingBytes what the job would have fetched on the workers that it passed up
 */
public record LocalityWait(long since, long until, long missingBytes) {}
