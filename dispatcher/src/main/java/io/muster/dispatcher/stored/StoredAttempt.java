package io.muster.dispatcher.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Replica;
import io.muster.policies.facts.TaskPlacement;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of an {@link AttemptRecord}.
 *
 * @param seats the placement of each rank
 */
record StoredAttempt(
        int number,
        String pool,
        List<Placement> seats,
        int masterPort,
        long startedAt,
        long endedAt,
        @Nullable StoredOutcome outcome,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String routedBecause,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String shape,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StoredResources resources,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Copy copy) {
    /** The last three fields are those of a replica. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Copy(
            int number,
            boolean won,
            @Nullable String machine,
            @Nullable String digest,
            @Nullable Boolean exempt,
            Replica.@Nullable Verdict verdict) {
        static Copy of(AttemptRecord attempt) {
            Replica replica = attempt.replica();
            return replica == null
                    ? new Copy(attempt.copyNumber(), attempt.hasWon(), null, null, null, null)
                    : new Copy(
                            attempt.copyNumber(),
                            attempt.hasWon(),
                            replica.machine(),
                            replica.digest(),
                            replica.isExempt(),
                            replica.verdict());
        }

        AttemptRecord.Copy toCopy() {
            return new AttemptRecord.Copy(
                    number,
                    won,
                    machine == null ? null : new Replica(machine, digest, Boolean.TRUE.equals(exempt), verdict));
        }
    }

    record Placement(
            String worker,
            String address,
            BigDecimal pricePerHour,
            long lostAt,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            StoredUsage usage) {
        static Placement of(TaskPlacement placement) {
            return new Placement(
                    placement.worker(),
                    placement.address(),
                    placement.pricePerHour(),
                    placement.lostAt(),
                    placement.usage() == null ? null : StoredUsage.of(placement.usage()));
        }

        TaskPlacement toPlacement() {
            return new TaskPlacement(worker, address, pricePerHour, lostAt, usage == null ? null : usage.toUsage());
        }
    }

    static StoredAttempt of(AttemptRecord attempt) {
        return new StoredAttempt(
                attempt.number(),
                attempt.pool(),
                attempt.placements().stream().map(Placement::of).toList(),
                attempt.masterPort(),
                attempt.startedAt(),
                attempt.endedAt(),
                attempt.outcome() == null ? null : StoredOutcome.of(attempt.outcome()),
                attempt.routedBecause(),
                attempt.shape(),
                StoredResources.of(attempt.resources()),
                attempt.isCopy() ? Copy.of(attempt) : null);
    }

    AttemptRecord toAttempt() {
        return new AttemptRecord(
                number,
                pool,
                seats.stream().map(Placement::toPlacement).toList(),
                masterPort,
                startedAt,
                endedAt,
                outcome == null ? null : outcome.toOutcome(),
                routedBecause,
                shape,
                StoredResources.toResources(resources),
                copy == null ? null : copy.toCopy());
    }
}
