package io.muster.dispatcher.view;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.Quantities;
import io.muster.api.job.CheaperShape;
import io.muster.api.job.JobState;
import io.muster.api.job.ResourceUsage;
import io.muster.api.job.Resources;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.Charge;
import io.muster.policies.ledger.UsageByPrice;
import io.muster.settings.PoolSettings;
import io.muster.settings.Shape;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds a cheaper shape that would have done for a job that succeeded. Wrong advice would make the next run fail or
 * crawl, so there is none unless every task of every attempt was measured.
 */
final class ShapeAdvice {
    /** The shape must have this much more than the most demanding rank used. */
    private static final double MARGIN = 1.25;

    /** A shorter attempt is mostly start-up, and has too few samples. */
    private static final long MIN_RUN_TIME = 10 * Micros.SECOND;

    /** The driver holds a little of an unused GPU's memory. A program's CUDA context takes more. */
    private static final long UNUSED_GPU_BYTES = 64 * Quantities.MEBIBYTE;

    private ShapeAdvice() {}

    /** {@code pool} is that of the job's last attempt, or null if it is no longer in the settings. */
    static Optional<CheaperShape> of(JobRecord job, @Nullable PoolSettings pool) {
        if (pool == null
                || job.state() != JobState.SUCCEEDED
                || job.attempts().isEmpty()
                || job.lastAttempt().shape() == null) {
            return Optional.empty();
        }
        AttemptRecord last = job.lastAttempt();
        // The job already fits these, so the scheduler passed them over for a reason, such as a refused lease.
        List<Shape> passedOver = pool.shapes().fitting(job.spec().taskResources());
        return needs(job).stream()
                .flatMap(needed -> pool.shapes().fitting(needed).stream())
                .filter(shape -> !passedOver.contains(shape)
                        && !Objects.equals(shape.name(), last.shape())
                        && shape.maxWorkers() >= last.placements().size()
                        && shape.pricePerHour()
                                        .compareTo(last.placements().get(0).pricePerHour())
                                < 0)
                .findFirst()
                .map(shape -> new CheaperShape(
                        requireNonNull(shape.name()), shape.resources(), shape.pricePerHour(), saving(job, shape)))
                .filter(advice -> advice.saving().signum() > 0);
    }

    /** What the most demanding rank needed, with the margin. It is empty if the measurements do not tell. */
    private static Optional<Resources> needs(JobRecord job) {
        if (runTimeOf(job.lastAttempt()) < MIN_RUN_TIME) {
            return Optional.empty();
        }
        double cpus = 0;
        long memory = 0;
        Resources withGpus = Resources.NONE;
        for (AttemptRecord attempt : job.attempts()) {
            for (TaskPlacement placement : attempt.placements()) {
                ResourceUsage used = placement.usage();
                // A lost worker leaves only what it last reported, and may have run out of memory since.
                if (used == null || used.peakMemoryBytes() == 0 || placement.wasLost()) {
                    return Optional.empty();
                }
                cpus = Math.max(cpus, used.cpuSeconds() / Micros.toSeconds(Math.max(MIN_RUN_TIME, runTimeOf(attempt))));
                memory = Math.max(memory, used.peakMemoryBytes());
                if (mayHaveUsedGpus(used, attempt.resources())
                        && attempt.resources().gpus() >= withGpus.gpus()) {
                    withGpus = attempt.resources();
                }
            }
        }
        return Optional.of(new Resources(
                (long) Math.ceil(1000 * cpus * MARGIN),
                (long) Math.ceil(memory * MARGIN),
                withGpus.gpus(),
                withGpus.gpuType()));
    }

    /** The figures do not say which of a task's GPUs it used, so a task that used any needs them all. */
    private static boolean mayHaveUsedGpus(ResourceUsage used, Resources held) {
        Double busy = used.gpuSeconds();
        Long memory = used.peakGpuMemoryBytes();
        return held.gpus() > 0
                && (busy == null || memory == null || busy > 0 || memory > held.gpus() * UNUSED_GPU_BYTES);
    }

    private static BigDecimal saving(JobRecord job, Shape shape) {
        UsageByPrice paid = new UsageByPrice();
        job.attempts().stream()
                .filter(attempt -> attempt.pool().equals(job.pool()))
                .forEach(attempt -> paid.add(Charge.of(job.submission(), attempt, List.of()), 0, Micros.NEVER));
        Bill cheaper = Bill.of(UsageByPrice.of(shape.pricePerHour(), paid.usage()));
        return Bill.of(paid).busy().subtract(cheaper.busy()).stripTrailingZeros();
    }

    private static long runTimeOf(AttemptRecord attempt) {
        return attempt.endedAt() - attempt.startedAt();
    }
}
