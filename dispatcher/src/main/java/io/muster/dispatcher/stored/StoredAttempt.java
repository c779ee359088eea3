package io.muster.dispatcher.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.policies.facts.AttemptRecord;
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
    record Copy(int number, boolean won) {}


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
                attempt.isCopy() ? new Copy(attempt.copyNumber(), attempt.hasWon()) : null);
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
                copy == null ? null : new AttemptRecord.Copy(copy.number(), copy.won()));
    }
}
