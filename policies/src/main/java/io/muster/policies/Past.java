package io.muster.policies;

import io.muster.policies.experience.Experience;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import java.util.Collection;

/**
 * What a scheduler carries on from.
 *
 * @param workers those that are not gone
 * @param jobs those that have not ended
 */
public record Past(
        Counters counters, Collection<WorkerRecord> workers, Collection<JobRecord> jobs, Experience experience) {}
