package io.muster.dispatcher.dashboard;

import io.muster.api.Text;
import io.muster.api.pool.PoolView;
import io.muster.api.pool.ReservationView;
import io.muster.api.pool.WorkerView;
import io.muster.dispatcher.state.ProviderFailures;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.view.PoolViews;
import io.muster.dispatcher.view.Views;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.settings.PoolSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The data of the dashboard's Pool page: one pool's waiting jobs, its workers, and its load over time. */
public record PoolPage(
        PoolView pool,
        WaitingJobs waiting,
        List<Lane> lanes,
        int workers,
        List<LoadHistory.Point> history,
        List<ReservationView> reservations) {
    private static final int MAX_LANES = 500;
    private static final int MAX_TASKS = 12;

    /**
     * One row of the page: a worker and its queue.
     *
     * @param tasks the running task, and the earliest of the waiting ones
     */
    public record Lane(WorkerView worker, List<Task> tasks) {}

    /** A task's colour follows from its job's {@code arrival}. It has a rank once it runs. */
    public record Task(
            String job,
            @Nullable String name,
            long arrival,
            @Nullable Integer rank) {
        static Task of(JobRecord job, @Nullable Integer rank) {
            String name = job.spec().name();
            return new Task(
                    job.id(),
                    name == null ? null : Text.shorten(name, 60),
                    job.submission().arrival(),
                    rank);
        }
    }

    public static PoolPage of(
            Views views,
            PoolSettings pool,
            ProviderFailures failures,
            LoadHistory history,
            List<ReservationView> reservations) {
        State state = views.state();
        List<WorkerRecord> leased = state.workers().leasedIn(pool.name()).toList();
        Map<String, Lane> lanes = new LinkedHashMap<>();
        for (WorkerRecord worker : leased.subList(0, Math.min(MAX_LANES, leased.size()))) {
            List<Task> running =
                    state.jobs().taskOn(worker.id()).map(assigned -> Task.of(assigned.job(), assigned.rank())).stream()
                            .toList();
            lanes.put(worker.id(), new Lane(views.worker(worker), new ArrayList<>(running)));
        }
        state.softState().pendingJobs().entrySet().stream()
                .filter(pending -> !pending.getValue().workers().isEmpty())
                .map(pending -> Map.entry(
                        Task.of(state.jobs().get(pending.getKey()).record(), null),
                        pending.getValue().workers()))
                .sorted(Comparator.comparingLong(placed -> placed.getKey().arrival()))
                .forEach(placed -> placed.getValue().stream()
                        .map(lanes::get)
                        .filter(lane -> lane != null && lane.tasks().size() < MAX_TASKS)
                        .forEach(lane -> lane.tasks().add(placed.getKey())));
        return new PoolPage(
                new PoolViews(views.state()).pool(pool, failures),
                WaitingJobs.in(pool.name(), views),
                List.copyOf(lanes.values()),
                leased.size(),
                history.of(pool.name()),
                reservations);
    }
}
