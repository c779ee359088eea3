package io.muster.api.job;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as HTTP and events show it.
 *
 * @param reason a code that refines {@code state}; later releases may add codes
 * @param startedAt the start of the first attempt
 * @param expectedStartAt when a queued job's next attempt should start. It is set only when one job is read over HTTP,
 *     and only if estimates allow a forecast
 * @param dueAt its deadline, as a time
 * @param busySeconds the worker-seconds that its attempts held
 * @param usage the times of all ranks of all attempts added up, and the highest peak of any one task. It is null if no
 *     task has been measured
 * @param cheaperShape set if the job succeeded, and its usage shows that a cheaper shape would have done
 * @param changes the latest changes by users, oldest first. {@code spec} has the values that they led to
 * @param array the tally of an array. An array has no attempts, and its times and cost are those of all its elements
 * @param element set if the job is an element of an array
 * @param waitingFrom from when the job counts as waiting, if a hold, its {@code startAfter} or a retry has made that
 *     later than its submission
 * @param archived whether only the history still has the job, so that it has no output and cannot be changed
 */
public record JobView(
        String id,
        JobState state,
        String reason,
        String message,
        @Nullable Integer exitCode,
        @Nullable Integer failedRank,
        String user,
        JobSpec spec,
        Instant submittedAt,
        @Nullable Instant startedAt,
        @Nullable Instant endedAt,
        List<AttemptView> attempts,
        double busySeconds,
        BigDecimal busyCost,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant expectedStartAt,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant dueAt,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ResourceUsage usage,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable CheaperShape cheaperShape,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<JobChange> changes,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ArrayView array,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ArrayElement element,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant waitingFrom,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean archived) {
    /** The list is null when it is read from JSON, which omits an empty one. */
    public JobView {
        changes = requireNonNullElse(changes, List.of());
    }

    /** The constructor of release 0.1.0, kept so that programs compiled against it still link. */
    public JobView(
            String id,
            JobState state,
            String reason,
            String message,
            @Nullable Integer exitCode,
            @Nullable Integer failedRank,
            String user,
            JobSpec spec,
            Instant submittedAt,
            @Nullable Instant startedAt,
            @Nullable Instant endedAt,
            List<AttemptView> attempts,
            double busySeconds,
            BigDecimal busyCost,
            @Nullable Instant expectedStartAt,
            @Nullable Instant dueAt) {
        this(
                id,
                state,
                reason,
                message,
                exitCode,
                failedRank,
                user,
                spec,
                submittedAt,
                startedAt,
                endedAt,
                attempts,
                busySeconds,
                busyCost,
                expectedStartAt,
                dueAt,
                null,
                null,
                List.of(),
                null,
                null,
                null,
                false);
    }

    /**
     * One attempt for each time that the job ran. Of an attempt and its copies that is the winner, or else the first that
     * still runs, or else the original. Of replicas that failed, it is the first that agreed, or else the first that answered.
     */
    public List<AttemptView> decisiveAttempts() {
        List<AttemptView> decisive = new ArrayList<>();
        for (AttemptView attempt : attempts) {
            AttemptView held = decisive.isEmpty() ? null : decisive.get(decisive.size() - 1);
            if (held == null || attempt.copy() == null || wasRetriedBetween(held, attempt)) {
                decisive.add(attempt);
            } else if (!held.won() && (attempt.won() || (held.endedAt() != null && replaces(attempt, held)))) {
                decisive.set(decisive.size() - 1, attempt);
            }
        }
        return decisive;
    }

    /** The last of the {@link #decisiveAttempts}. The job must have an attempt. */
    public AttemptView lastAttempt() {
        List<AttemptView> decisive = decisiveAttempts();
        return decisive.get(decisive.size() - 1);
    }

    private static boolean replaces(AttemptView copy, AttemptView ended) {
        return ended.copy() == null
                ? copy.endedAt() == null && !"COMPLETED".equals(ended.reason())
                : verdictOn(ended) == null || (hasAgreed(copy) && !hasAgreed(ended));
    }

    private static boolean hasAgreed(AttemptView attempt) {
        return "AGREED".equals(verdictOn(attempt));
    }

    private static @Nullable String verdictOn(AttemptView attempt) {
        return attempt.replica() == null ? null : attempt.replica().verdict();
    }

    private boolean wasRetriedBetween(AttemptView earlier, AttemptView later) {
        return changes.stream()
                .anyMatch(change -> change.action() == JobAction.RETRY
                        && change.at().isAfter(earlier.startedAt())
                        && !change.at().isAfter(later.startedAt()));
    }
}
