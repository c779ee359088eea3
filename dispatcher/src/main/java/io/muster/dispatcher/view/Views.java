package io.muster.dispatcher.view;

import io.muster.api.Micros;
import io.muster.api.job.ArrayElement;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobView;
import io.muster.api.job.ReplicaView;
import io.muster.api.job.ResourceUsage;
import io.muster.api.job.Resources;
import io.muster.api.pool.MachineView;
import io.muster.api.pool.WorkerState;
import io.muster.api.pool.WorkerView;
import io.muster.dispatcher.state.LiveUsage;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AgentContact;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Replica;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.Charge;
import io.muster.policies.ledger.UsageByPrice;
import io.muster.settings.PoolSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Builds the public views of jobs and workers from one state.
 *
 * @param pools their shapes are compared with what a job has used
 * @param isArchived whether the state is that of a job from the history
 */
public record Views(State state, long now, Map<String, PoolSettings> pools, LiveUsage liveUsage, boolean isArchived) {
    private static final Bill EMPTY_BILL = Bill.of(new UsageByPrice());

    /** No pool is larger, so the latest attempt always shows its ranks. */
    private static final int MAX_RANKS_IN_DETAIL = 20_000;

    /** How much a view says of each rank of an attempt. */
    private enum RankDetail {
        WORKERS,
        HOSTS,
        USAGE
    }

    public Views(State state, long now, Map<String, PoolSettings> pools, LiveUsage liveUsage) {
        this(state, now, pools, liveUsage, false);
    }

    /** These views show the usage of ended attempts only. */
    public Views(State state, long now, Map<String, PoolSettings> pools) {
        this(state, now, pools, new LiveUsage());
    }

    public JobView job(JobRecord job) {
        return job(job, true, null);
    }

    /** Values of {@code env} are left out for callers who do not act for the job's queue. */
    public JobView job(JobRecord job, boolean withEnvValues, @Nullable Instant expectedStart) {
        return view(job, withEnvValues, expectedStart, RankDetail.HOSTS);
    }

    /** Leaves out the values of {@code env}, and the hosts, with which the largest job would not fit a Kafka record. */
    public JobView jobInEvent(JobRecord job) {
        return view(job, false, null, RankDetail.WORKERS);
    }

    /** Adds the usage of each rank, which would make lists and events too large. */
    public JobView jobInDetail(JobRecord job, boolean withEnvValues, @Nullable Instant expectedStart) {
        return view(job, withEnvValues, expectedStart, RankDetail.USAGE);
    }

    public WorkerView worker(WorkerRecord worker) {
        AgentContact contact = worker.contact();
        boolean ready = worker.state() == WorkerState.READY;
        return new WorkerView(
                worker.id(),
                worker.pool(),
                worker.state(),
                ready
                        ? state.jobs()
                                .taskOn(worker.id())
                                .map(assigned -> assigned.job().id())
                                .orElse(null)
                        : null,
                ready ? state.softState().queueLengths().getOrDefault(worker.id(), 0) : 0,
                worker.cause().reason().name(),
                worker.cause().message(),
                contact == null ? null : contact.address(),
                worker.pricePerHour(),
                Micros.toInstant(worker.requestedAt()),
                instant(worker.readyAt()),
                instant(worker.goneAt()),
                worker.kind().image(),
                worker.kind().queue(),
                worker.machine(),
                contact == null ? null : worker.agentLevel(),
                worker.kind().shape(),
                ifKnown(worker.resources()),
                worker.kind().mounts());
    }

    /** The machines that are joined now, and those that were joined earlier. */
    public List<MachineView> machines() {
        return new MachineViews(state, now).all();
    }

    private JobView view(JobRecord job, boolean withEnvValues, @Nullable Instant expectedStart, RankDetail detail) {
        List<AttemptView> attempts = attempts(job, detail);
        ArrayStatus array = job.submission().isArray()
                ? state.jobs()
                        .array(job)
                        .map(found -> ArrayStatus.of(job, found, state, now))
                        .orElse(null)
                : null;
        Submission.Element element = job.submission().element();
        Bill bill = array == null ? billOf(job) : array.bill();
        Outcome outcome = job.outcome();
        JobStatus status = array == null ? JobStatus.of(job, state, now) : array.status();
        return new JobView(
                job.id(),
                array == null ? job.state() : array.state(),
                status.reason(),
                status.message(),
                outcome == null ? null : outcome.exitCode(),
                outcome == null ? null : outcome.failedRank(),
                job.submission().user(),
                withEnvValues ? job.spec().withSealedEnvHidden() : job.spec().withoutEnvValues(),
                Micros.toInstant(job.submission().at()),
                instant(array == null ? job.startedAt() : array.startedAt()),
                instant(job.endedAt()),
                attempts,
                Micros.toSeconds(bill.usage().busy()),
                bill.busy(),
                expectedStart,
                instant(job.submission().dueAt()),
                UsageTotal.of(attempts.stream().map(AttemptView::usage).toList()),
                ShapeAdvice.of(job, pools.get(job.pool())).orElse(null),
                job.submission().changes(),
                array == null ? null : array.tally(),
                element == null ? null : new ArrayElement(element.array(), element.index()),
                job.submission().waitsFrom() == job.submission().at()
                        ? null
                        : instant(job.submission().waitsFrom()),
                isArchived);
    }

    private Bill billOf(JobRecord job) {
        if (job.attempts().isEmpty()) {
            return EMPTY_BILL;
        }
        UsageByPrice usageByPrice = new UsageByPrice();
        job.attempts().forEach(attempt -> usageByPrice.add(Charge.of(job.submission(), attempt, List.of()), 0, now));
        return Bill.of(usageByPrice);
    }

    private List<AttemptView> attempts(JobRecord job, RankDetail detail) {
        List<AttemptView> attempts = new ArrayList<>();
        long ranksLeft = job.attempts().stream()
                .mapToLong(attempt -> attempt.placements().size())
                .sum();
        for (AttemptRecord attempt : job.attempts()) {
            boolean isTooLarge = detail == RankDetail.USAGE && ranksLeft > MAX_RANKS_IN_DETAIL;
            attempts.add(attempt(job, attempt, isTooLarge ? RankDetail.HOSTS : detail));
            ranksLeft -= attempt.placements().size();
        }
        return Collections.unmodifiableList(attempts);
    }

    private AttemptView attempt(JobRecord job, AttemptRecord attempt, RankDetail detail) {
        List<@Nullable ResourceUsage> byRank = new ArrayList<>();
        for (int rank = 0; rank < attempt.placements().size(); rank++) {
            byRank.add(liveUsage.of(job, attempt, rank));
        }
        ResourceUsage usage = UsageTotal.of(byRank);
        Outcome outcome = attempt.hasEnded() ? attempt.outcome() : null;
        return new AttemptView(
                attempt.number(),
                attempt.pool(),
                attempt.placements().stream().map(TaskPlacement::worker).toList(),
                Micros.toInstant(attempt.startedAt()),
                instant(attempt.endedAt()),
                outcome == null ? null : outcome.reason().name(),
                outcome == null ? null : outcome.message(),
                outcome == null ? null : outcome.exitCode(),
                outcome == null ? null : outcome.failedRank(),
                attempt.routedBecause(),
                attempt.placements().size(),
                attempt.shape(),
                ifKnown(attempt.resources()),
                usage,
                detail == RankDetail.USAGE && usage != null ? byRank : null,
                detail == RankDetail.WORKERS
                        ? List.of()
                        : attempt.placements().stream()
                                .map(TaskPlacement::address)
                                .toList(),
                attempt.isCopy() ? attempt.copyNumber() : null,
                attempt.isCopy() && attempt.hasWon(),
                viewOf(attempt.replica()));
    }

    private static @Nullable ReplicaView viewOf(@Nullable Replica replica) {
        return replica == null
                ? null
                : new ReplicaView(replica.machine(), replica.digest(), Objects.toString(replica.verdict(), null));
    }

    static @Nullable Resources ifKnown(Resources resources) {
        return resources.isEmpty() ? null : resources;
    }

    private static @Nullable Instant instant(long micros) {
        return micros == Micros.NEVER ? null : Micros.toInstant(micros);
    }
}
