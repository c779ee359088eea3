package io.muster.policies.backfill;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.model.Job;
import io.muster.policies.model.JobFiles;
import io.muster.policies.model.Lists;
import io.muster.policies.model.LocalityWait;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.status.LocalityCounts;
import io.muster.policies.workers.ReadyWorkers;
import io.muster.policies.workers.WorkerLimit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes the choices of {@link Locality} in one {@link BackfillPass}: which jobs wait, and which workers the others get. */
final class LocalityPass {
    /** An idle worker, as one job sees it. */
    private record Option(Worker worker, long missing, boolean isWanted) {}

    /** GPUs stay free for the jobs that need them, even if their machine holds this job's files. */
    private static final Comparator<Option> BEST_FIRST = Comparator.comparingInt(
                    (Option option) -> gpusOf(option.worker))
            .thenComparingLong(Option::missing)
            .thenComparing(Option::isWanted);

    /** Where idle workers are never released, new files go where they displace the least, and so spread over the pool. */
    private static final Comparator<Option> SPREADING = BEST_FIRST
            .thenComparing(option -> !option.worker.cache().isEmpty())
            .thenComparingLong(option -> option.worker.changedAt());

    private final Locality locality;
    private final PoolContext pool;
    private final SchedulingContext context;
    private final IdleWorkers idle;
    private final FreeCapacity capacity;
    private final MachineClaims claims;
    /** The idle holders that gangs keep while they wait for their other holders. */
    private final List<Allocation> kept = new ArrayList<>();

    private final WorkerAvailability availability;
    private final Map<Worker, Boolean> isWanted = new HashMap<>();
    private @Nullable List<JobFiles> wanted;
    private long fetchRate = -1;

    LocalityPass(Locality locality, PoolContext pool, IdleWorkers idle, FreeCapacity capacity, MachineClaims claims) {
        this.locality = locality;
        this.pool = pool;
        this.context = pool.context();
        this.idle = idle;
        this.capacity = capacity;
        this.claims = claims;
        this.availability = new WorkerAvailability(context);
    }

    /** What the jobs that have begun to wait passed up for it, oldest first. */
    List<Allocation> passedUp() {
        return locality.passedUp();
    }

    /** Whether a job that has waited can now have what it passed up. */
    boolean canStart(Allocation allocation) {
        return capacity.hasIdleWorkersFor(allocation)
                && allocation.width() <= capacity.obtainable(allocation.kind(), true);
    }

    boolean keepsIdleWorkers() {
        return !kept.isEmpty();
    }

    /** Adds when the workers that waiting gangs keep are expected to be free again. */
    void addKeptWorkersTo(AvailabilityProfile profile, WorkerLimit limit) {
        for (Allocation part : kept) {
            long start = requireNonNull(part.job().nextStart().localityWait()).until();
            profile.add(start + context.estimate(part.job()).runTime(), part.partOf(limit));
        }
    }

    /** Makes the job wait if it is expected to have its files sooner that way, and returns whether it does. */
    boolean delay(Allocation allocation) {
        Job job = allocation.job();
        JobFiles files = locality.mayWait(job) ? locality.files().of(job) : JobFiles.NONE;
        if (files.bytes() == 0 || fetchRate() == 0) {
            return false;
        }
        Predicate<Worker> isSuitable = worker -> claims.mayUse(job, worker);
        List<Option> atOnce = bestIdle(allocation, files, isSuitable);
        LocalityWait begun = job.nextStart().localityWait();
        long missing = atOnce.size() < allocation.width() && begun != null ? begun.missingBytes() : mostMissing(atOnce);
        long fetchedAt = context.now() + fetchTime(missing);
        int gpus =
                atOnce.stream().mapToInt(option -> gpusOf(option.worker)).max().orElse(Integer.MAX_VALUE);
        HolderSearch.Gang gang = missing == 0
                ? null
                : soonestHolders(allocation, files, isSuitable.and(worker -> gpusOf(worker) <= gpus));
        if (gang == null || gang.freeAt() <= context.now() || gang.readyAt() >= fetchedAt) {
            return false;
        }
        LocalityWait span =
                begun == null ? new LocalityWait(context.now(), fetchedAt - gang.fetchTime(), missing) : begun;
        if (gang.freeAt() > span.until()) {
            return false;
        }
        queueFor(gang, allocation, span);
        return true;
    }

    /** Narrows the suitable workers to those on which the job, which starts now, has the least to fetch. */
    Predicate<Worker> choose(Allocation allocation, Predicate<Worker> isSuitable) {
        if (!locality.isOn() || !context.caches().hasCatalog()) {
            return isSuitable;
        }
        JobFiles files = locality.files().of(allocation.job());
        List<Option> best = bestIdle(allocation, files, isSuitable);
        List<Worker> chosen = Lists.map(best, Option::worker);
        long missing = best.stream().mapToLong(Option::missing).sum();
        long fetchTime = missing == 0 || fetchRate() == 0 ? 0 : fetchTime(mostMissing(best));
        availability.plan(allocation, chosen, context.now(), fetchTime);
        chosen.forEach(worker -> worker.setFilesExpectedAt(context.now() + fetchTime));
        LocalityWait span = allocation.job().nextStart().localityWait();
        context.caches()
                .count(
                        pool.settings().name(),
                        new LocalityCounts(
                                files.bytes() * allocation.width() - missing,
                                missing,
                                span == null ? 0 : 1,
                                span == null ? 0 : Math.min(context.now(), span.until()) - span.since()));
        return Set.copyOf(chosen)::contains;
    }

    /** A gang keeps its idle holders, which costs less than all its workers would spend on fetching. */
    private void queueFor(HolderSearch.Gang gang, Allocation allocation, LocalityWait span) {
        List<String> busy = gang.holders().stream()
                .filter(holder -> holder.freeAt() > context.now())
                .sorted(Comparator.comparingLong(HolderSearch.Holder::freeAt).reversed())
                .map(holder -> holder.worker().id())
                .toList();
        locality.delay(allocation, new Locality.Delay(span, busy));
        List<Worker> holders = Lists.map(gang.holders(), HolderSearch.Holder::worker);
        availability.plan(allocation, holders, gang.freeAt(), gang.fetchTime());
        List<Worker> idleHolders = holders.stream().filter(idle::contains).toList();
        if (!idleHolders.isEmpty()) {
            Allocation part = new Allocation(allocation.job(), allocation.kind(), idleHolders.size());
            claims.claim(idleHolders);
            capacity.allocate(part);
            kept.add(part);
        }
    }

    /** Among equals this keeps the usual order, which lets the workers that are not needed time out. */
    private List<Option> bestIdle(Allocation allocation, JobFiles files, Predicate<Worker> isSuitable) {
        boolean neverReleases = pool.settings().minWorkers() >= pool.settings().maxWorkers();
        return idle.bestFirst(allocation.kind())
                .filter(isSuitable)
                .map(worker -> new Option(worker, worker.cache().missing(files), isWanted(worker)))
                .sorted(neverReleases ? SPREADING : BEST_FIRST)
                .limit(allocation.width())
                .toList();
    }

    private HolderSearch.@Nullable Gang soonestHolders(
            Allocation allocation, JobFiles files, Predicate<Worker> isSuitable) {
        ReadyWorkers ready = pool.workers().of(allocation.kind()).ready();
        List<HolderSearch.Holder> holders = new ArrayList<>();
        for (Worker worker : ready.workers()) {
            long missing = worker.cache().missing(files);
            long free = missing < files.bytes() && !ready.isDraining(worker) && isSuitable.test(worker)
                    ? availability.freeAt(worker)
                    : Micros.NEVER;
            if (free != Micros.NEVER) {
                holders.add(new HolderSearch.Holder(worker, free, fetchTime(missing)));
            }
        }
        return HolderSearch.soonest(holders, allocation.width());
    }

    /** Whether the worker holds most of the files of some waiting job. */
    private boolean isWanted(Worker worker) {
        if (wanted == null) {
            wanted = locality.files().wanted();
        }
        List<JobFiles> all = wanted;
        return !worker.cache().isEmpty()
                && isWanted.computeIfAbsent(
                        worker,
                        same -> all.stream()
                                .anyMatch(files -> 2 * worker.cache().missing(files) < files.bytes()));
    }

    private long fetchTime(long bytes) {
        return Math.round((double) bytes * Micros.SECOND / fetchRate());
    }

    /** The median over the pool's workers, so that no one machine decides it. It is 0 until one has measured it. */
    private long fetchRate() {
        if (fetchRate < 0) {
            long[] rates = pool.workers().all().stream()
                    .flatMap(group -> group.ready().workers().stream())
                    .mapToLong(worker -> worker.cache().bytesPerSecond())
                    .filter(rate -> rate > 0)
                    .sorted()
                    .toArray();
            fetchRate = rates.length == 0 ? 0 : rates[rates.length / 2];
        }
        return fetchRate;
    }

    /** A gang is as slow as its slowest rank. */
    private static long mostMissing(List<Option> ranks) {
        return ranks.stream().mapToLong(Option::missing).max().orElse(0);
    }

    private static int gpusOf(Worker worker) {
        return worker.record().hardware().gpus();
    }
}
