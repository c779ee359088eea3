package io.muster.policies.workers;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.status.Change;
import io.muster.protocol.JoinRequest;
import io.muster.settings.PoolSettings;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's workers of one kind that have been requested, and are neither ready nor given up yet. The workers of one
 * request become ready together, unless the provider reports a delay.
 */
public final class PendingWorkers {
    private final PoolSettings pool;
    private final WorkerKind kind;
    private final Duration timeout;
    private final SchedulingContext context;
    private final Registry registry;
    private final ChangeLog changes;

    private final Consumer<Worker> onReady;
    private final Backoff backoff = new Backoff();

    /** The open requests, by the number of their first worker. This order is also oldest first. */
    private final NavigableMap<Long, ProvisioningRequest> open = new TreeMap<>();

    private int size;
    private boolean abandoned;
    private @Nullable String lastProblem;

    PendingWorkers(
            PoolSettings pool,
            WorkerKind kind,
            SchedulingContext context,
            Registry registry,
            ChangeLog changes,
            Consumer<Worker> onReady) {
        this.pool = pool;
        this.kind = kind;
        this.timeout = pool.shape(kind.shape()).leaseTimeout();
        this.context = context;
        this.registry = registry;
        this.changes = changes;

        this.onReady = onReady;
    }

    public int size() {
        return size;
    }

    /** Whether the provider reports that some of the workers cannot start for now. */
    public boolean isDelayed() {
        for (ProvisioningRequest request : open.values()) {
            if (request.delayCause != null) {
                return true;
            }
        }
        return false;
    }

    /** How many of the workers the provider has not reported as delayed. */
    public int undelayed() {
        return size
                - open.values().stream()
                        .mapToInt(request -> request.delayed.size())
                        .sum();
    }

    /** Whether some workers are awaited, and the provider has room for none of them. */
    public boolean isStalled() {
        return size > 0 && undelayed() == 0;
    }

    /** The number of the oldest open request, of which there must be one. */
    public long oldestRequest() {
        return open.firstKey();
    }

    public Duration timeout() {
        return timeout;
    }

    Backoff backoff() {
        return backoff;
    }

    /** The latest cause of a failed or delayed lease. A lease that succeeds clears it. */
    @Nullable
    String lastProblem() {
        return lastProblem;
    }

    List<Worker> workers() {
        return open.values().stream()
                .flatMap(request -> Stream.concat(request.starting.stream(), request.up.stream()))
                .toList();
    }

    public void request(int count, WorkerCause cause, ProvisioningRequest.Listener listener) {
        openRequest(count, cause, listener, null);
    }

    /** Creates the worker for a machine that joins. It counts as leasing until its agent connects. */
    public Worker expectMachine(JoinRequest machine) {
        return openRequest(
                        1,
                        new WorkerCause(WorkerCause.Reason.JOINED, "machine " + machine.machine() + " joined"),
                        ProvisioningRequest.Listener.NONE,
                        machine)
                .starting
                .iterator()
                .next();
    }

    private ProvisioningRequest openRequest(
            int count, WorkerCause cause, ProvisioningRequest.Listener listener, @Nullable JoinRequest machine) {
        long now = context.now();
        long first = registry.lastWorkerNumber() + 1;
        ProvisioningRequest request = new ProvisioningRequest(now, listener);
        open.put(first, request);
        WorkerRecord common = WorkerRecord.requested(first, first, pool, kind, cause, now);
        for (int i = 0; i < count; i++) {
            WorkerRecord record = common.withNumber(registry.nextWorkerNumber());
            Worker worker = new Worker(machine == null ? record : record.joinedAs(machine), context.history(), now);
            request.starting.add(worker);
            registry.add(worker);
            changes.add(Change.WorkerStep.LEASED, worker);
        }
        size += count;
        return request;
    }

    public void adopt(Worker worker) {
        WorkerRecord record = worker.record();
        ProvisioningRequest request = open.computeIfAbsent(
                record.lease(),
                number -> new ProvisioningRequest(record.requestedAt(), ProvisioningRequest.Listener.NONE));
        (record.contact() == null ? request.starting : request.up).add(worker);
        size++;
    }

    public void workerUp(Worker worker) {
        ProvisioningRequest request = requestOf(worker);
        request.starting.remove(worker);
        request.delayed.remove(worker);
        request.up.add(worker);
        deliverReadyWorkers(worker.record().lease(), request);
    }

    public void workerDelayed(Worker worker, String cause) {
        lastProblem = cause;
        ProvisioningRequest request = requestOf(worker);
        request.delayCause = cause;
        request.delayed.add(worker);
        deliverReadyWorkers(worker.record().lease(), request);
    }

    /** Gives up one worker, which counts as a failure of its request. The request's other workers may still come. */
    public void giveUp(Worker worker, String cause) {
        lastProblem = cause;
        ProvisioningRequest request = requestOf(worker);
        request.starting.remove(worker);
        request.delayed.remove(worker);
        request.up.remove(worker);
        size--;
        if (!request.failed) {
            request.failed = true;
            backoff.leaseFailed(request.requestedAt, context.now());
            request.listener.failed();
        }
        deliverReadyWorkers(worker.record().lease(), request);
    }

    /** Drops every open request, and returns their workers. */
    public List<Worker> abandon() {
        List<Worker> dropped = workers();
        abandoned |= !dropped.isEmpty();
        open.values().forEach(request -> request.listener.closed(request.failed, false));
        open.clear();
        size = 0;
        return dropped;
    }

    /** Whether requests have been dropped since the last one that succeeded or failed. */
    public boolean wasAbandoned() {
        return abandoned;
    }

    /** A worker whose agent has not connected although its request has timed out, if there is one. */
    public @Nullable Worker firstTimedOut() {
        return nextTimeoutAt() > context.now()
                ? null
                : open.firstEntry().getValue().starting.iterator().next();
    }

    public Optional<String> delayCause(Worker worker) {
        return Optional.ofNullable(requestOf(worker).delayCause);
    }

    /** Like {@link #delayCause}, but empty if only other workers of the request are delayed. */
    public Optional<String> ownDelayCause(Worker worker) {
        return delayCause(worker).filter(cause -> requestOf(worker).delayed.contains(worker));
    }

    long nextTimeoutAt() {
        return open.isEmpty() ? Micros.NEVER : open.firstEntry().getValue().requestedAt + Micros.of(timeout);
    }

    private ProvisioningRequest requestOf(Worker worker) {
        return requireNonNull(open.get(worker.record().lease()));
    }

    private void deliverReadyWorkers(long number, ProvisioningRequest request) {
        if (request.delayCause != null || request.starting.isEmpty()) {
            request.deliveredWorker |= !request.up.isEmpty();
            size -= request.up.size();
            request.up.forEach(onReady);
            request.up.clear();
        }
        if (request.starting.isEmpty()) {
            open.remove(number);
            close(request);
        }
    }

    private void close(ProvisioningRequest request) {
        abandoned = false;
        if (!request.failed) {
            backoff.leaseSucceeded();
            lastProblem = backoff.isActive(context.now()) ? lastProblem : null;
        }
        request.listener.closed(request.failed, request.deliveredWorker);
    }
}
