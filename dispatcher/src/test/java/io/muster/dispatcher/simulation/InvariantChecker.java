package io.muster.dispatcher.simulation;

import io.muster.api.Micros;
import io.muster.api.event.Event;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.job.Resources;
import io.muster.api.pool.WorkerState;
import io.muster.api.pool.WorkerView;
import io.muster.dispatcher.journal.Journal;
import io.muster.dispatcher.simulation.SimulatedEnvironment.Fault;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bucket;
import io.muster.policies.ledger.Usage;
import io.muster.protocol.TaskResult;
import io.muster.settings.PoolSettings;
import io.muster.settings.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Checks the service's guarantees against what was really committed and what really ran. */
final class InvariantChecker {
    private static final Pattern WORKER_EVENTS = Pattern.compile("leased (ready )?(lost )?(released )?");
    private static final Set<Fault> HARMING_WORKERS =
            EnumSet.of(Fault.STALE_BELIEF, Fault.BAD_NETWORK, Fault.LOST_WORKER, Fault.MASS_LOSS);
    private static final long KILL_TIMEOUT = 25 * Micros.SECOND;

    /** The jobs that were acknowledged, or written to the intake topic. */
    final Set<String> acceptedJobs = new TreeSet<>();

    final List<Long> invalidOffsets = new ArrayList<>();

    /** The records that change jobs, which the job's state may rule out by the time that they are read. */
    final Set<Long> refusableOffsets = new HashSet<>();

    final List<String> history = new ArrayList<>();
    final Set<String> reasons = new HashSet<>();
    State committedState = State.EMPTY;

    private final SimulationRun run;
    private final Map<String, String> eventsByWorker = new HashMap<>();
    private final Map<String, String> keysByName = new HashMap<>();
    private final Map<String, FakePod.Task> tasks = new HashMap<>();
    private final Map<FakePod.Task, Long> supersededAt = new HashMap<>();
    private final Set<String> everOrdered = new HashSet<>();
    private final Map<String, Integer> uncountedAttempts = new HashMap<>();
    private final Map<FakePod.Task, Long> wrongLimitSince = new HashMap<>();
    private final LifeChecker lives;
    private final TurnChecker turns;
    private final List<Long> rejected = new ArrayList<>();
    private long leaseTime;

    InvariantChecker(SimulationRun run) {
        this.run = run;
        this.lives = new LifeChecker(run);
        this.turns = new TurnChecker(run);
        run.env.every(Micros.SECOND, () -> true, this::checkSuperseded);
    }

    static void check(boolean condition, String invariant, Object subject) {
        if (!condition) {
            throw new AssertionError("broken: " + invariant + " (" + subject + ")");
        }
    }

    void committed(Journal.Commit commit) {
        State before = committedState;
        commit.entries().forEach(entry -> committedState = entry.applyTo(committedState));
        run.storeChecker.committed(commit, before, committedState);
        run.stragglers.committed(committedState);
        turns.committed(committedState);
        run.reservationChecker.committed(commit, committedState);
        ReplicaChecker.checkCommit(commit, before, committedState, reasons);
        commit.rejections().forEach(rejection -> rejected.add(rejection.offset()));
        for (Event<?> event : commit.events()) {
            String step = event.type().substring(event.type().lastIndexOf('.') + 1);
            log(event.subject() + " " + step);
            if (event.data() instanceof JobView job) {
                lives.follow(job, step);
                run.changeChecker.follow(job, step);
                checkJobEvent(job, step);
            } else if (event.data() instanceof WorkerView worker) {
                String events = eventsByWorker.merge(worker.id(), step + " ", String::concat);
                check(
                        WORKER_EVENTS.matcher(events).matches(),
                        "a worker is leased once, and released once",
                        worker.id() + ": " + events);
                leaseTime += step.equals("released") ? Micros.of(worker.goneAt()) - Micros.of(worker.leasedAt()) : 0;
            }
        }
        noteOrdersOfCopies();
        run.settings.pools().values().forEach(this::checkMaximum);
        int held = committedState.jobs().started().stream()
                .filter(job -> job.state() == JobState.RUNNING
                        && job.submission().queue().equals("q1"))
                .flatMap(job -> job.runningAttempts().stream())
                .mapToInt(attempt -> attempt.placements().size())
                .sum();
        check(held <= run.settings.queue("q1").maxWorkers(), "a queue stays within its maximum", held);
    }

    void starting(FakePod pod, FakePod.Task task) {
        String name = nameOf(task.assignment.job(), task.assignment.attempt(), task.assignment.rank());
        log(name + " starts on " + pod.id);
        check(tasks.put(task.key(), task) == null, "an attempt is started at most once", name);
        check(everOrdered.contains(task.key() + pod.id), "nothing leaves before its commit", name);
        check(pod.task == null || !pod.task.isRunning(), "a worker runs one task", pod.id);
    }

    void leasing(String worker) {
        check(eventsByWorker.containsKey(worker), "nothing leaves before its commit", worker);
    }

    void deleting(String worker) {
        log(worker + " is deleted");
        check(committedState.workers().findActive(worker).isEmpty(), "no worker that is wanted is deleted", worker);
    }

    boolean isCurrent(FakePod pod) {
        return committedState
                .jobs()
                .taskOn(pod.id)
                .filter(assigned -> assigned.key().equals(pod.task.key()))
                .isPresent();
    }

    /** Lists what must still happen before the run may end. */
    List<String> outstanding() {
        List<String> left = new ArrayList<>(acceptedJobs);
        left.removeAll(lives.ended.keySet());
        left.addAll(run.reservationChecker.outstanding());
        committedState
                .jobs()
                .arrivedBefore(Long.MAX_VALUE)
                .filter(job -> !job.state().isFinal())
                .forEach(job -> left.add(job.id()));
        committedState.workers().leased().forEach(worker -> left.add("lease " + worker.id()));
        run.cluster.pods.keySet().forEach(pod -> left.add("pod " + pod));
        invalidOffsets.stream()
                .filter(offset -> !rejected.contains(offset))
                .forEach(offset -> left.add("garbage at " + offset));
        if (committedState.position("topic", 0).orElse(0L) < run.broker.intake.size()) {
            left.add("records to read");
        }
        if (!run.storeChecker.hasDeliveredAll()) {
            left.add("events to deliver");
        }
        return left;
    }

    void checkLedger() {
        Usage ledger = committedState
                .ledger()
                .between(0, Micros.NEVER)
                .map(Bucket::usage)
                .reduce(Usage.NONE, Usage::plus);
        check(
                ledger.lease() == leaseTime,
                "every leased second is in the ledger once",
                ledger.lease() + " against " + leaseTime);
        check(
                ledger.busy() == lives.busyTime,
                "every busy second is in the ledger once",
                ledger.busy() + " against " + lives.busyTime);
        check(ledger.busy() + ledger.overhead() <= ledger.lease(), "idle time is never negative", ledger);
        run.reservationChecker.checkLedger(ledger);
        check(Set.copyOf(rejected).size() == rejected.size(), "a record is rejected once", rejected);
        rejected.removeAll(refusableOffsets);
        check(rejected.equals(invalidOffsets), "garbage is rejected, and no job is", rejected);
    }

    /** A copy that starts beside another attempt has no event. */
    private void noteOrdersOfCopies() {
        for (WorkerRecord worker : committedState.workers().leased()) {
            committedState
                    .jobs()
                    .taskOn(worker.id())
                    .filter(task -> task.attempt().isCopy())
                    .ifPresent(task -> {
                        keysByName.put(nameOf(task.job().id(), task.attempt().number(), task.rank()), task.key());
                        everOrdered.add(task.key() + worker.id());
                    });
        }
    }

    private void checkMaximum(PoolSettings pool) {
        List<WorkerRecord> leased = committedState
                .workers()
                .leasedIn(pool.name())
                .filter(worker -> worker.state() != WorkerState.RELEASING)
                .toList();
        check(leased.size() <= pool.maxWorkers(), "a pool stays within its maximum", pool.name());
        for (Shape shape : pool.shapes().listed()) {
            long count = leased.stream()
                    .filter(worker -> shape.name().equals(worker.kind().shape()))
                    .count();
            check(count <= shape.maxWorkers(), "a shape stays within its maximum", shape.name());
        }
    }

    private void checkSizeAndShape(JobView job, AttemptView started) {
        List<WorkerRecord> gang = started.workers().stream()
                .map(worker -> committedState.workers().find(worker).orElseThrow())
                .toList();
        WorkerKind kind = gang.get(0).kind();
        check(gang.stream().allMatch(worker -> worker.kind().equals(kind)), "a gang has one shape", job.id());
        Resources podSize = run.settings.pools().get(started.pool()).shapes().podSize();
        check(
                (podSize == null ? kind.resources() : podSize).covers(job.spec().taskResources()),
                "a task gets what it asked for",
                job.id());
        check(
                gang.size() >= job.spec().fewestTasks()
                        && gang.size() <= job.spec().tasks(),
                "a gang has a width that it allows",
                job.id());
        reasons.add("shape " + kind.shape());
        reasons.add(gang.size() < job.spec().tasks() ? "narrower" : "full width");
        if (job.attempts().stream()
                .anyMatch(earlier -> String.valueOf(earlier.message()).startsWith("stopped to grow")
                        && earlier.workers().size() < gang.size())) {
            reasons.add("grown");
        }
    }

    private void checkPlacement(JobView job, AttemptView last) {
        for (String worker : last.workers()) {
            WorkerRecord placement = committedState.workers().find(worker).orElseThrow();
            check(placement.pool().equals(last.pool()), "a gang stays inside one pool", job.id());
            check(
                    !last.pool().equals("second")
                            || job.spec().queue().equals(placement.kind().queue()),
                    "an isolated worker serves one queue",
                    worker);
        }
        check(
                (last.routedBecause() != null) == job.spec().pool().equals("route"),
                "a routed job says why it went there",
                job.id());
        if (last.routedBecause() != null) {
            RouteChecker.checkChoice(job, last, run.settings, reasons);
        }
        reasons.add(job.attempts().stream().map(AttemptView::pool).distinct().count() > 1 ? "routed again" : "started");
    }

    private void checkJobEvent(JobView job, String step) {
        reasons.add(job.reason());
        if (job.state().isFinal()) {
            check(!job.reason().equals("PREEMPTED"), "no job is lost to preemption", job.id());
        }
        if (step.equals("queued") || step.equals("retried")) {
            uncountedAttempts.put(job.id(), job.attempts().size());
        } else if (step.equals("requeued")) {
            uncountedAttempts.merge(job.id(), 1, Integer::sum);
        }
        if (job.attempts().isEmpty()) {
            return;
        }
        AttemptView last = job.lastAttempt();
        long copies = job.attempts().stream()
                .filter(attempt -> attempt.copy() != null)
                .count();
        reasons.add(String.valueOf(last.reason()));
        check(
                last.number() - copies
                        <= uncountedAttempts.get(job.id())
                                + TurnChecker.turnsOf(job)
                                + job.spec().maxAttempts(),
                "a job has no more attempts than it allows",
                job.id());
        check(
                !"WORKER_LOST".equals(last.reason())
                        || String.valueOf(last.message()).endsWith("its machine left the pool")
                        || !Collections.disjoint(run.env.enabledFaults, HARMING_WORKERS),
                "gangs outlive the dispatcher and Kafka",
                last);
        if (step.equals("started")) {
            checkSizeAndShape(job, last);
            checkPlacement(job, last);
        }
        for (int rank = 0; rank < last.workers().size(); rank++) {
            String name = nameOf(job.id(), last.number(), rank);
            String worker = last.workers().get(rank);
            if (step.equals("started")) {
                String key = committedState.jobs().taskOn(worker).orElseThrow().key();
                check(!keysByName.containsValue(key), "no two tasks have the same key", name);
                keysByName.put(name, key);
                everOrdered.add(key + worker);
            }
            if (step.equals("succeeded") || Objects.equals(last.failedRank(), rank)) {
                FakePod.Task task = tasks.get(keysByName.get(name));
                TaskResult real = task == null ? null : task.result;
                check(
                        real != null && Objects.equals(real.exitCode(), last.exitCode()),
                        "an attempt ends with its own tasks' results",
                        name);
            }
        }
    }

    private void checkSuperseded() {
        for (FakePod pod : run.cluster.pods.values()) {
            boolean reachable = run.env.faultsHaveStopped()
                    && run.env.now >= pod.cutOffUntil
                    && run.dispatchers.stream().allMatch(SimulatedDispatcher::isResponsive);
            if (reachable && pod.task != null && pod.task.isRunning() && !isCurrent(pod)) {
                long since = supersededAt.computeIfAbsent(pod.task, task -> run.env.now);
                check(run.env.now - since < KILL_TIMEOUT, "a superseded task is killed once it can be reached", pod.id);
            } else if (reachable && pod.task != null && pod.task.isRunning() && !pod.task.isStopping()) {
                checkTimeLimit(pod);
            }
        }
    }

    private void checkTimeLimit(FakePod pod) {
        long wanted = committedState.jobs().taskOn(pod.id).orElseThrow().timeLimitMicros();
        if (pod.task.timeLimitMicros() == wanted) {
            wrongLimitSince.remove(pod.task);
        } else {
            long since = wrongLimitSince.computeIfAbsent(pod.task, task -> run.env.now);
            check(
                    run.env.now - since < KILL_TIMEOUT,
                    "a task learns its new time limit once it can be reached",
                    pod.id);
        }
    }

    private void log(String what) {
        history.add((run.env.now - SimulatedEnvironment.START) / 1000 + " ms: " + what);
    }

    private static String nameOf(String job, int attempt, int rank) {
        return job + " attempt " + attempt + " rank " + rank;
    }
}
