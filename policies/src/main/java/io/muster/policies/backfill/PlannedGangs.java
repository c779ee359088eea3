package io.muster.policies.backfill;

import io.muster.api.Micros;
import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.attempts.PreemptionSelector;
import io.muster.policies.attempts.RunningGangs;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.pool.Action;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.workers.WorkerLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Collects the starts and preemptions of one pass, and shows the pool's gangs as they will be afterwards. */
final class PlannedGangs {
    private final RunningGangs running;
    private final SchedulingContext context;
    private final List<Action> actions = new ArrayList<>();
    private final Map<Job, List<Worker>> starts = new LinkedHashMap<>();
    private final Set<Job> victims = new HashSet<>();
    private BiPredicate<Job, Job> isProtected = (gang, preemptor) -> false;
    private ToLongFunction<Job> endOfTurn = gang -> Micros.NEVER;
    private boolean startsPreemptibleJob;

    PlannedGangs(PoolContext pool) {
        this.running = pool.running();
        this.context = pool.context();
    }

    List<Action> actions() {
        return actions;
    }

    void start(Job job, List<Worker> workers) {
        actions.add(new Action.Start(job, workers));
        starts.put(job, workers);
        startsPreemptibleJob |= job.spec().preemptible();
    }

    /** Says when each gang is expected to give way at the end of its time slice, which brings a reservation nearer. */
    void expectTurns(ToLongFunction<Job> endOf) {
        endOfTurn = endOf;
    }

    /** Keeps a gang from being preempted by a job if the two pass this test. */
    void protect(BiPredicate<Job, Job> test) {
        isProtected = test;
    }

    /** Preempts enough gangs to end every shortage, or else none. */
    void preemptFor(Job preemptor, List<PreemptionSelector.Shortage> shortages) {
        List<Job> candidates = Stream.concat(running.preemptible().stream(), starts.keySet().stream())
                .filter(job -> job.spec().preemptible() && !victims.contains(job) && !isProtected.test(job, preemptor))
                .toList();
        for (Job victim : PreemptionSelector.select(preemptor, shortages, candidates, context)) {
            actions.add(new Action.Preempt(victim, preemptor));
            victims.add(victim);
        }
    }

    /** How much of the limit a gang holds, or will hold once it has started. */
    long partOf(WorkerLimit limit, Job job) {
        return widthOf(job) * limit.sizeOf(job.kind());
    }

    boolean isStarting(Job job) {
        return starts.containsKey(job);
    }

    /** The workers on which this pass starts the job, or none. */
    List<Worker> workersOf(Job job) {
        return starts.getOrDefault(job, List.of());
    }

    boolean isRunning(Job job) {
        return running.jobs().contains(job) || isStarting(job);
    }

    boolean isStopping(Job job) {
        return job.isStopping() || victims.contains(job);
    }

    boolean anyPreemptible() {
        return startsPreemptibleJob || !running.preemptible().isEmpty();
    }

    /** How much of the limit the gangs hold that have been told to stop, for whatever reason. */
    long stoppingPartOf(WorkerLimit limit) {
        return Stream.concat(running.jobs().stream(), starts.keySet().stream())
                .filter(this::isStopping)
                .mapToLong(job -> partOf(limit, job))
                .sum();
    }

    /** For each worker on which this pass starts a task, the job of that task. */
    Map<Worker, Job> startsByWorker() {
        Map<Worker, Job> byWorker = new HashMap<>();
        starts.forEach((job, workers) -> workers.forEach(worker -> byWorker.put(worker, job)));
        return byWorker;
    }

    /** When the gangs are expected to free their part of the limit. */
    AvailabilityProfile profile(WorkerLimit limit) {
        AvailabilityProfile profile = AvailabilityProfile.of(running.jobs(), this::expectedEnd, limit::heldBy);
        starts.keySet().forEach(job -> profile.add(expectedEnd(job), partOf(limit, job)));
        return profile;
    }

    /** The same with the room that is free now, and with the gangs that will start once their workers are leased. */
    AvailabilityProfile profile(FreeCapacity.Room room, List<Allocation> awaitingWorkers, long leaseDelay) {
        AvailabilityProfile profile = profile(room.limit);
        profile.add(context.now(), room.free);
        for (Allocation awaiting : awaitingWorkers) {
            long runTime = context.estimate(awaiting.job(), awaiting.width()).runTime();
            profile.add(context.now() + leaseDelay + runTime, awaiting.partOf(room.limit));
        }
        return profile;
    }

    /** When the holder would fit if every gang ran for at least as long as it declared. */
    long startIfAllRunAsDeclared(Allocation holder, List<FreeCapacity.Room> rooms, List<Allocation> awaitingWorkers) {
        List<Job> gangs =
                Stream.concat(running.jobs().stream(), starts.keySet().stream()).toList();
        long start = 0;
        for (FreeCapacity.Room room : rooms) {
            AvailabilityProfile profile =
                    AvailabilityProfile.of(gangs, this::declaredEnd, job -> partOf(room.limit, job));
            profile.add(context.now(), room.free);
            awaitingWorkers.forEach(awaiting -> profile.add(context.now(), awaiting.partOf(room.limit)));
            long inRoom = profile.earliestStart(holder.partOf(room.limit));
            start = Math.max(start, inRoom == Micros.NEVER ? 0 : inRoom);
        }
        return start;
    }

    private long declaredEnd(Job job) {
        long declared = isStopping(job) ? 0 : context.history().declaredRunTime(job.submission(), widthOf(job));
        return Math.max(expectedEnd(job), context.now() - job.elapsed(context.now()) + declared);
    }

    private int widthOf(Job job) {
        List<Worker> workers = starts.get(job);
        return workers == null ? job.width() : workers.size();
    }

    private long expectedEnd(Job job) {
        if (victims.contains(job)) {
            return context.expectedEndIfStopped();
        }
        long end = isStarting(job)
                ? context.now() + context.estimate(job, widthOf(job)).runTime()
                : context.expectedEnd(job);
        return Math.min(end, endOfTurn.applyAsLong(job));
    }
}
