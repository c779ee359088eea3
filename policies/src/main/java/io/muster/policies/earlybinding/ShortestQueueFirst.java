package io.muster.policies.earlybinding;

import static java.util.Objects.requireNonNull;

import io.muster.policies.model.Job;
import io.muster.policies.model.StartOrder;
import io.muster.policies.model.Worker;
import io.muster.policies.pool.Action;
import io.muster.policies.workers.JoinedMachines;
import io.muster.policies.workers.ReadyWorkers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Puts a job's tasks in the shortest worker queues at once, and starts it when all those workers are free.
 *
 * <p>A gang that cannot start is parked at one worker that blocks it, and is not looked at again until that worker
 * comes free. So a decision costs nothing for the gangs that it cannot affect.
 */
final class ShortestQueueFirst implements Binding {
    /** Among equal queues the preferred machine comes first, and then the lower number. */
    private static final int NUMBER_BITS = 38;

    private final ReadyWorkers workers;
    private final long starvationLimit;
    private final Comparator<Gang> inStartOrder;
    private final Map<Worker, WorkerQueue> queues = new HashMap<>();
    private final QueueLengths<WorkerQueue> shortestFirst = new QueueLengths<>();
    private final NavigableMap<Job, Gang> placed = new TreeMap<>(StartOrder.BY_ARRIVAL);
    private final NavigableSet<Gang> candidates;
    private final List<WorkerQueue> newlyOpen = new ArrayList<>();
    private List<WorkerQueue> reserved = List.of();

    ShortestQueueFirst(ReadyWorkers workers, StartOrder order, long starvationLimit) {
        this.workers = workers;
        this.starvationLimit = starvationLimit;
        this.inStartOrder = (one, other) -> order.compare(one.job, other.job);
        this.candidates = new TreeSet<>(inStartOrder);
    }

    @Override
    public void workerReady(Worker worker) {
        WorkerQueue queue = new WorkerQueue(worker, inStartOrder);
        queues.put(worker, queue);
        shortestFirst.add(queue, queue.length());
    }

    @Override
    public void workerChanged(Worker worker) {
        WorkerQueue queue = requireNonNull(queues.get(worker));
        queue.busy = worker.running() != null;
        updateLength(queue);
        newlyOpen.add(queue);
    }

    @Override
    public List<Job> workerLeft(Worker worker) {
        WorkerQueue queue = requireNonNull(queues.remove(worker));
        List<Job> waiting = worker.queuedTasks() == 0
                ? List.of()
                : placed.values().stream()
                        .filter(gang -> Arrays.asList(gang.queues).contains(queue))
                        .map(gang -> gang.job)
                        .toList();
        waiting.forEach(this::withdraw);
        shortestFirst.remove(queue);
        return waiting;
    }

    @Override
    public List<String> place(Job job) {
        Gang gang =
                new Gang(job, shortestFirst.shortest(job.width(), queue -> JoinedMachines.suits(queue.worker, job)));
        List<String> ids = new ArrayList<>(gang.queues.length);
        for (WorkerQueue queue : gang.queues) {
            ids.add(queue.worker.id());
            workers.addQueuedTask(queue.worker);
            updateLength(queue);
        }
        placed.put(job, gang);
        candidates.add(gang);
        return Collections.unmodifiableList(ids);
    }

    @Override
    public void withdraw(Job job) {
        Gang gang = placed.get(job);
        if (gang != null) {
            unplace(gang);
            for (WorkerQueue queue : gang.queues) {
                updateLength(queue);
            }
        }
    }

    @Override
    public List<Job> placed() {
        return List.copyOf(placed.keySet());
    }

    @Override
    public List<Action> planStarts(long now) {
        List<Action> starts = new ArrayList<>();
        serveStarvingJobs(now, starts);
        for (WorkerQueue queue : newlyOpen) {
            wakeFirstParked(queue);
        }
        newlyOpen.clear();
        for (Gang gang = candidates.pollFirst(); gang != null; gang = candidates.pollFirst()) {
            WorkerQueue wokenBy = gang.parkedAt;
            if (!gang.parkIfBlocked()) {
                starts.add(planStart(gang));
            }
            if (wokenBy != null) {
                wakeFirstParked(wokenBy);
            }
        }
        return starts;
    }

    private void serveStarvingJobs(long now, List<Action> starts) {
        for (WorkerQueue queue : reserved) {
            queue.reserved = false;
            newlyOpen.add(queue);
        }
        reserved = List.of();
        while (!placed.isEmpty() && now - placed.firstKey().submittedAt() >= starvationLimit) {
            Gang oldest = placed.firstEntry().getValue();
            if (oldest.blocker() != null) {
                reserved = List.of(oldest.queues);
                reserved.forEach(queue -> queue.reserved = true);
                return;
            }
            starts.add(planStart(oldest));
        }
    }

    /** No worker comes free while starts are planned, so a gang that is blocked now can be parked again at once. */
    private void wakeFirstParked(WorkerQueue queue) {
        while (queue.isOpen() && !queue.parked.isEmpty()) {
            Gang first = requireNonNull(queue.parked.pollFirst());
            if (!first.parkIfBlocked()) {
                candidates.add(first);
                return;
            }
        }
    }

    private Action planStart(Gang gang) {
        unplace(gang);
        List<Worker> chosen = new ArrayList<>(gang.queues.length);
        for (WorkerQueue queue : gang.queues) {
            chosen.add(queue.worker);
            queue.busy = true;
            updateLength(queue);
        }
        return new Action.Start(gang.job, chosen);
    }

    private void unplace(Gang gang) {
        placed.remove(gang.job);
        candidates.remove(gang);
        if (gang.parkedAt != null) {
            gang.parkedAt.parked.remove(gang);
        }
        for (WorkerQueue queue : gang.queues) {
            workers.removeQueuedTask(queue.worker);
        }
    }

    private void updateLength(WorkerQueue queue) {
        shortestFirst.setLength(queue, queue.length());
    }

    /** The placed gangs' view of one worker. */
    private static final class WorkerQueue extends QueueLengths.Member {
        final Worker worker;
        final NavigableSet<Gang> parked;

        /** Whether the worker runs a task, or is planned to. */
        boolean busy;

        /** Whether the worker is held for a job that is past the starvation limit. */
        boolean reserved;

        WorkerQueue(Worker worker, Comparator<Gang> order) {
            super((worker.preferenceKey() << NUMBER_BITS) + worker.number());
            this.worker = worker;
            this.parked = new TreeSet<>(order);
        }

        /**
         * The sort key: the number of waiting tasks. A running task does not count, but an idle worker comes before a
         * busy one.
         */
        int length() {
            return !busy && worker.queuedTasks() == 0 ? 0 : 1 + worker.queuedTasks();
        }

        boolean isOpen() {
            return !busy && !reserved;
        }
    }

    /** A placed job. */
    private static final class Gang {
        final Job job;
        final WorkerQueue[] queues;

        @Nullable
        WorkerQueue parkedAt;

        Gang(Job job, List<WorkerQueue> queues) {
            this.job = job;
            this.queues = queues.toArray(new WorkerQueue[0]);
        }

        boolean parkIfBlocked() {
            WorkerQueue blocker = blocker();
            if (blocker != null) {
                parkedAt = blocker;
                blocker.parked.add(this);
            }
            return blocker != null;
        }

        @Nullable
        WorkerQueue blocker() {
            for (WorkerQueue queue : queues) {
                if (!queue.isOpen()) {
                    return queue;
                }
            }
            return null;
        }
    }
}
