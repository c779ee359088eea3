package io.muster.policies.reservations;

import io.muster.api.Micros;
import io.muster.policies.attempts.RunningGangs;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.history.ProvisioningLatency;
import io.muster.policies.model.Job;
import io.muster.policies.model.Lists;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.workers.WorkerGroups;
import io.muster.policies.workers.WorkerLimit;
import io.muster.settings.PoolSettings;
import io.muster.settings.ProviderName;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One pool's advance reservations, and what they mean for a job whatever else runs in the pool. {@link ReservedCapacity}
 * adds the gangs that run.
 *
 * <p>A gang is in a window's way unless it is gone by its {@linkplain #stopTime stop time}. A time limit makes that
 * certain, an estimate makes it likely, and a preemptible gang can be stopped then. {@link Evictions} stops whatever is
 * still in the way, so a window does not depend on estimates.
 */
public final class ReservationCalendar {
    /** How far ahead every repeat is looked at. A job that runs into a later clash is stopped when that comes near. */
    static final long HORIZON = 31 * ReservedTimes.DAY;

    private static final long LEASE_MARGIN = 10 * Micros.SECOND;

    private final PoolSettings settings;
    private final SchedulingContext context;
    private final WorkerGroups workers;
    private final RunningGangs running;
    private final ReservableLimits limits;
    private final GapSearch gaps = new GapSearch(this);
    private final Map<String, AdvanceReservation> byId = new LinkedHashMap<>();
    private final Set<Job> postponed = new LinkedHashSet<>();
    private final Set<String> justCancelled = new HashSet<>();

    private List<AdvanceReservation> inForce = List.of();
    private List<Overlap> overlaps = List.of();
    private long overlapsValidUntil = Micros.NEVER;
    private int edits;

    public ReservationCalendar(
            PoolSettings settings, SchedulingContext context, WorkerGroups workers, RunningGangs running) {
        this.settings = settings;
        this.context = context;
        this.workers = workers;
        this.running = running;
        this.limits = new ReservableLimits(settings, workers);
    }

    /** Whether nothing is reserved that the present settings allow. */
    public boolean isEmpty() {
        return overlaps().isEmpty();
    }

    /** All the pool's reservations, including those that the settings no longer allow. */
    public Collection<AdvanceReservation> all() {
        return byId.values();
    }

    public @Nullable AdvanceReservation find(String id) {
        return byId.get(id);
    }

    public void add(ReservationRecord record) {
        byId.put(record.id(), prepare(record));
        edited();
    }

    public void remove(String id, boolean isCancelled) {
        byId.remove(id);
        if (isCancelled) {
            justCancelled.add(id);
        }
        edited();
    }

    /** Whether the reservation was cancelled since the last decision. */
    public boolean wasJustCancelled(String id) {
        return justCancelled.contains(id);
    }

    public void forgetCancellations() {
        justCancelled.clear();
    }

    /** Changes whenever {@link #earliestStart} may give other answers for a reason other than the passing of time. */
    public long version() {
        return byId.isEmpty() ? edits : ((long) workers.capacity() << Integer.SIZE) + edits;
    }

    /** Lowers the pool's limits for as long as maintenance lasts. This runs at the start of each decision. */
    public void applyMaintenance() {
        Map<WorkerLimit, Long> open = new LinkedHashMap<>();
        for (AdvanceReservation each : inForce()) {
            if (each.record().isMaintenance() && each.isActiveAt(context.now())) {
                WorkerLimit limit = limits.ofShapeOrPool(each.record().shape());
                open.put(limit, Math.max(0, open.getOrDefault(limit, limits.amountOf(limit)) - each.workers()));
            }
        }
        workers.setMaintenanceLimits(
                Lists.map(List.copyOf(open.entrySet()), part -> part.getKey().underMaintenance(part.getValue())));
    }

    /** The first time from this one on at which the job could start in an empty pool, or {@link Micros#NEVER}. */
    public long earliestStart(Job job, long notBefore) {
        if (isEmpty() || (notBefore <= context.now() && obstacleFor(job) == null)) {
            return notBefore;
        }
        long earliest = Micros.NEVER;
        for (WorkerKind kind : workers.kindsFor(job)) {
            earliest = Math.min(earliest, gaps.earliestStart(new GangRun(job, kind, job.width(), notBefore)));
        }
        return earliest;
    }

    /** The windows that would keep the job from starting now even if the pool were empty, if any would. */
    public @Nullable Overlap obstacleFor(Job job) {
        Overlap obstacle = null;
        for (WorkerKind kind : isEmpty() ? List.<WorkerKind>of() : workers.kindsFor(job)) {
            GangRun run = new GangRun(job, kind, job.width(), context.now());
            obstacle = overlaps().stream()
                    .filter(overlap -> leavesNoRoom(overlap, run))
                    .findFirst()
                    .orElse(null);
            if (obstacle == null) {
                return null;
            }
        }
        return obstacle;
    }

    /** Notes a job in the pool's queue, or in a route's, if it must wait for a window. A gate may then take it back. */
    public void postpone(Job job) {
        if (obstacleFor(job) != null) {
            postponed.add(job);
        }
    }

    /** The gate removes the jobs that it has dealt with. */
    public Set<Job> postponed() {
        return postponed;
    }

    /** How many of the pool's workers the job could not have if it started now, even in an empty pool. */
    public int keptFrom(Job job, WorkerKind kind) {
        GangRun run = new GangRun(job, kind, job.width(), context.now());
        int width = workers.capacity();
        for (Overlap overlap : overlaps()) {
            width = runsInto(run, overlap) ? Math.min(width, new WindowCapacity(overlap, limits).widthFor(run)) : width;
        }
        return workers.capacity() - width;
    }

    /** Whether idle workers of this kind may be kept for a reservation at present. */
    public boolean keeps(WorkerKind kind) {
        return due().stream()
                .anyMatch(each -> !each.record().isMaintenance() && each.kind().equals(kind));
    }

    /** The reservations that are active, followed by those whose workers are being leased ahead. */
    public List<AdvanceReservation> due() {
        return isEmpty()
                ? List.of()
                : inForce().stream()
                        .filter(each -> each.isDue(context.now(), lead()))
                        .sorted(Comparator.comparing(each -> !each.isActiveAt(context.now())))
                        .toList();
    }

    /** When next a window begins or ends, or leasing for one must begin. */
    public long wakeAt() {
        long now = context.now();
        long wakeAt = Micros.NEVER;
        for (AdvanceReservation each : byId.values()) {
            ReservedTimes.Window window = each.windowAt(now);
            long leaseAt = window.from() - (each.record().isMaintenance() ? 0 : lead());
            wakeAt = Math.min(wakeAt, leaseAt > now ? leaseAt : nextEdgeOf(window));
        }
        return wakeAt;
    }

    /**
     * How long before a window its workers are leased: long enough for a lease to fail and be made again. Until a lease
     * has been measured, it is half the lease timeout, or just the margin for local processes.
     */
    long lead() {
        if (settings.isExternal()) {
            return 0;
        }
        ProvisioningLatency latency = context.history().latency(settings.name());
        boolean isKnown = latency.leases() > 0 || settings.provider() == ProviderName.LOCAL;
        return LEASE_MARGIN + (isKnown ? 2 * latency.lease() : Micros.of(settings.leaseTimeout()) / 2);
    }

    /** When the gang must be told to stop. Workers of another kind must go in time to lease the right ones. */
    long stopTime(GangRun run, Overlap overlap) {
        boolean mustBeReplaced = false;
        for (AdvanceReservation each : overlap.reservations()) {
            mustBeReplaced |= !each.record().isMaintenance() && !each.kind().equals(run.kind());
        }
        return overlap.from() - run.gracePeriod() - (mustBeReplaced ? lead() : 0);
    }

    /** Whether the gang counts as holding its workers during the overlap. */
    boolean runsInto(GangRun run, Overlap overlap) {
        long now = Math.max(context.now(), run.start());
        if (overlap.from() <= now) {
            return true;
        }
        long stopTime = stopTime(run, overlap);
        if (run.job().isStopping() || run.limitAt() <= stopTime) {
            return false;
        }
        return now >= stopTime || (!mayRunUntilStopped(run) && run.declaredEnd(context) > stopTime);
    }

    /**
     * Whether the gang may go before a window however long it is. A job may always start in the reservation that it
     * names, unless it has already lost its work to a window. Once it runs, it counts for as long as it declares.
     */
    boolean mayRunUntilStopped(GangRun run) {
        Job job = run.job();
        String id = job.attempt() == null ? job.spec().reservation() : null;
        AdvanceReservation named = id == null ? null : byId.get(id);
        return job.spec().preemptible()
                || (named != null && named.mayBeUsedBy(job, run.kind(), run.start()) && run.longestLostAttempt() == 0);
    }

    /** The room during the overlap beside the running gangs that pass the test. */
    WindowCapacity roomDuring(Overlap overlap, Predicate<GangRun> counts) {
        WindowCapacity room = new WindowCapacity(overlap, limits);
        running.jobs().stream().map(GangRun::ofRunning).filter(counts).forEach(room::take);
        return room;
    }

    List<Overlap> overlaps() {
        if (context.now() >= overlapsValidUntil) {
            inForce = byId.values().stream()
                    .filter(each -> each.unsupported() == null && each.record().windowAt(context.now()) != null)
                    .toList();
            overlaps = Overlap.distinct(inForce, context.now(), HORIZON);
            overlapsValidUntil = inForce.stream()
                    .mapToLong(each -> nextEdgeOf(each.windowAt(context.now())))
                    .reduce(Micros.NEVER, Math::min);
        }
        return overlaps;
    }

    List<AdvanceReservation> inForce() {
        overlaps();
        return inForce;
    }

    AdvanceReservation prepare(ReservationRecord record) {
        return new AdvanceReservation(
                record, settings, limits, ReservationRules.whyUnsupported(record, settings, context.fairShare()));
    }

    PoolSettings settings() {
        return settings;
    }

    SchedulingContext context() {
        return context;
    }

    WorkerGroups workers() {
        return workers;
    }

    RunningGangs running() {
        return running;
    }

    ReservableLimits limits() {
        return limits;
    }

    /** A gang that is too wide for the pool anyway does not wait because of a reservation. */
    boolean leavesNoRoom(Overlap overlap, GangRun run) {
        return runsInto(run, overlap)
                && new WindowCapacity(overlap, limits).widthFor(run) < run.width()
                && limits.all().stream()
                        .allMatch(limit -> run.width() * limit.sizeOf(run.kind()) <= limits.amountOf(limit));
    }

    private long nextEdgeOf(ReservedTimes.Window window) {
        return window.from() > context.now() ? window.from() : window.to();
    }

    private void edited() {
        edits++;
        gaps.forget();
        overlapsValidUntil = Long.MIN_VALUE;
    }
}
