package io.muster.settings;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Durations;
import io.muster.api.Names;
import io.muster.api.document.Fields;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Replication;
import io.muster.api.job.Resources;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a pool, which is a set of workers with one provider and one policy.
 *
 * @param idleTimeout null for {@code auto}
 * @param pricePerHour the price of a worker; if the pool lists shapes, the price of those that state none
 * @param waitCost how many worker-seconds are worth paying to save one task a second of waiting
 * @param command null unless the provider is {@code command}
 */
public record PoolSettings(
        String name,
        ProviderName provider,
        PolicyName policy,
        int minWorkers,
        int maxWorkers,
        double alfThreshold,
        @Nullable Duration idleTimeout,
        double waitCost,
        BigDecimal pricePerHour,
        Duration minimumBilled,
        Duration leaseTimeout,
        @Nullable Duration starvationLimit,
        BackfillOptions backfill,
        @Nullable WorkerTemplate template,
        WorkerGrouping grouping,
        PoolShapes shapes,
        SimulatedPoolSettings simulated,
        @Nullable CommandSettings command) {

    /** The load factor above which no job is placed. */
    public static final int ALF_CEILING = 1000;

    /** The largest {@code maxWorkers}. */
    public static final int WORKERS_CEILING = 20_000;

    private static final Duration DEFAULT_IDLE_TIMEOUT = Duration.ofMinutes(1);
    static final double DEFAULT_WAIT_COST = 1;

    public PoolSettings {
        check(maxWorkers >= 1 && maxWorkers <= WORKERS_CEILING, "maxWorkers", "must be from 1 to 20,000");
        check(
                minWorkers >= 0 && minWorkers <= maxWorkers,
                "minWorkers",
                "must be from 0 to maxWorkers, which is " + maxWorkers);
        check(alfThreshold >= 0 && alfThreshold < ALF_CEILING, "alfThreshold", "must be at least 0 and below 1,000");
        check(pricePerHour.signum() >= 0, "pricePerHour", "must not be negative");
        check(!leaseTimeout.isZero(), "leaseTimeout", "must be above 0");
        check(waitCost >= 0.01 && waitCost <= 1000, "waitCost", "must be from 0.01 to 1,000");
        if (policy.isEarlyBinding()) {
            check(idleTimeout != null, "idleTimeout", "auto needs policy backfill, not " + policy);
            check(
                    waitCost == DEFAULT_WAIT_COST,
                    "waitCost",
                    "needs policy backfill; " + policy + " has alfThreshold instead");
        } else {
            check(
                    alfThreshold == 0,
                    "alfThreshold",
                    "has no meaning under policy backfill, which has waitCost instead");
            check(
                    starvationLimit == null,
                    "starvationLimit",
                    "has no meaning under policy backfill, where no job starves");
        }
        check(
                !grouping.perQueue() || minWorkers == 0,
                "minWorkers",
                "cannot go with isolation: queue, as those workers would be no queue's");
        List<Shape> plain = shapes.fitting(Resources.NONE);
        check(
                plain.isEmpty() || minWorkers <= plain.get(0).maxWorkers(),
                "minWorkers",
                "must not be more than maxWorkers of the shape that it keeps, which is the cheapest");
        // The price is part of a ledger key, so 0.10 and 0.1 must be equal.
        pricePerHour = new BigDecimal(pricePerHour.stripTrailingZeros().toPlainString());
    }

    /** Returns a pool with the given settings, and the defaults for all others. */
    public static PoolSettings of(String name, Map<String, String> settings) {
        return PoolSettingsReader.read(name, Fields.empty().withOverrides(settings));
    }

    /**
     * Returns this pool under another policy. Settings that do not apply to that policy take their defaults.
     *
     * @param tradeOff the new {@code alfThreshold}, or under backfill the new {@code waitCost}
     */
    public PoolSettings withPolicy(PolicyName other, double tradeOff) {
        boolean sameFamily = other.isEarlyBinding() == policy.isEarlyBinding();
        return new PoolSettings(
                name,
                provider,
                other,
                minWorkers,
                maxWorkers,
                other.isEarlyBinding() ? tradeOff : 0,
                sameFamily ? idleTimeout : defaultIdleTimeout(other).orElse(null),
                other.isEarlyBinding() ? DEFAULT_WAIT_COST : tradeOff,
                pricePerHour,
                minimumBilled,
                leaseTimeout,
                sameFamily ? starvationLimit : null,
                sameFamily ? backfill : BackfillOptions.DEFAULT,
                template,
                grouping,
                shapes,
                simulated,
                command);
    }

    /** Returns this pool with other bounds on its size, and another idle timeout, which is null for {@code auto}. */
    public PoolSettings withScaling(int fewestWorkers, int mostWorkers, @Nullable Duration otherIdleTimeout) {
        return new PoolSettings(
                name,
                provider,
                policy,
                fewestWorkers,
                mostWorkers,
                alfThreshold,
                otherIdleTimeout,
                waitCost,
                pricePerHour,
                minimumBilled,
                leaseTimeout,
                starvationLimit,
                backfill,
                template,
                grouping,
                shapes,
                simulated,
                command);
    }

    /**
     * Drops the {@code simulated} settings. This is for replaying real jobs, whose recorded times already include those
     * effects.
     */
    public PoolSettings withoutSimulatedEffects() {
        return with(shapes, SimulatedPoolSettings.DEFAULT);
    }

    /** Makes simulated workers wait this long for a machine. */
    public PoolSettings withUnscheduledDelay(Duration delay) {
        return with(shapes, simulated.withUnscheduledDelay(delay));
    }

    /** Tells a local pool without shapes what its machine has, or with null that this is not known. */
    public PoolSettings onLocalMachine(@Nullable Resources machine) {
        return provider == ProviderName.LOCAL && shapes.listed().isEmpty()
                ? with(new PoolShapes(List.of(), Map.of(), null, machine), simulated)
                : this;
    }

    private PoolSettings with(PoolShapes otherShapes, SimulatedPoolSettings otherSimulated) {
        return new PoolSettings(
                name,
                provider,
                policy,
                minWorkers,
                maxWorkers,
                alfThreshold,
                idleTimeout,
                waitCost,
                pricePerHour,
                minimumBilled,
                leaseTimeout,
                starvationLimit,
                backfill,
                template,
                grouping,
                otherShapes,
                otherSimulated,
                command);
    }

    /** Returns the setting with which that policy trades waiting against cost. */
    public double tradeOffUnder(PolicyName other) {
        return other.isEarlyBinding() ? alfThreshold : waitCost;
    }

    public boolean isExternal() {
        return provider == ProviderName.EXTERNAL;
    }

    /** Returns the listed shape with this name, or else the pool's own price and limits as a shape. */
    public Shape shape(@Nullable String shapeName) {
        return shapes.find(shapeName).orElseGet(() -> unlistedShape(Resources.NONE));
    }

    /** The shapes that a task may get, cheapest first. A local worker without a shape is about as large as its task. */
    public List<Shape> shapesFor(Resources asked) {
        return shapes.listed().isEmpty()
                ? List.of(unlistedShape(
                        provider == ProviderName.LOCAL ? shapes.localSizeFor(asked, maxWorkers) : Resources.NONE))
                : shapes.fitting(asked);
    }

    /** The most tasks of this size that one gang can have here. */
    public int maxWidth(Resources asked) {
        int widest = 0;
        for (Shape shape : shapesFor(asked)) {
            widest = Math.max(widest, shape.maxWorkers());
        }
        return Math.min(maxWorkers, widest);
    }

    private Shape unlistedShape(Resources size) {
        return new Shape(
                null,
                size,
                pricePerHour,
                Math.max(1, Math.min(maxWorkers, shapes.tasksOnMachine(size))),
                leaseTimeout,
                Shape.NO_TEMPLATE);
    }

    /** Says what keeps a gang of such tasks from being wider than {@link #maxWidth}. */
    public String describeMaxWidth(Resources asked) {
        int width = maxWidth(asked);
        Resources machine = shapes.machine();
        if (width == maxWorkers) {
            return "maxWorkers of pool " + name + " is " + width;
        }
        if (machine != null) {
            return "the machine of pool " + name + " has " + machine.describe() + ", which is enough for " + width;
        }
        return "a gang has workers of one shape, and in pool " + name
                + " the limits on the shapes that it may get allow at most " + width;
    }

    /** Returns the job's image, or null if the job names none or names the pool's own. */
    public @Nullable String imageOverride(@Nullable String image) {
        return template != null && Objects.equals(image, template.image()) ? null : image;
    }

    /** Says why this pool cannot run the job, if it cannot. The job's width is not considered. */
    public Optional<String> whyUnsupported(JobSpec job) {
        if (Replication.isAskedBy(job) && !isExternal()) {
            return Optional.of("replicas need a pool of machines that join, but pool " + name + " has provider "
                    + provider + "; name a pool with provider external, or leave replicas out");
        }
        String image = imageOverride(job.image());
        if (image != null && !grouping.allows(image)) {
            return Optional.of("pool " + name + " does not allow the image " + image + "; it allows "
                    + (grouping.images().isEmpty() ? "none but its own" : String.join(", ", grouping.images())));
        }
        Optional<String> offer = job.resources() == null ? Optional.empty() : shapes.offerIfTooSmall(job.resources());
        if (offer.isPresent()) {
            return Optional.of(
                    "each task needs " + job.taskResources().describe() + ", but in pool " + name + " " + offer.get());
        }
        return WorkerTemplate.whyNotMountable(
                        template, job.mounts(), Objects.requireNonNullElse(job.queue(), Names.DEFAULT))
                .map(reason -> "pool " + name + " " + reason)
                .or(
                        () -> fieldThatNeedsBackfill(job)
                                .filter(field -> policy.isEarlyBinding())
                                .map(
                                        field -> field + " needs policy backfill, but pool " + name + " has " + policy
                                                + "; name another pool, or give this one policy: backfill (muster up --policy backfill)"));
    }

    /** Names a field of this job that the early-binding policies do not support, if it has one. */
    public static Optional<String> fieldThatNeedsBackfill(JobSpec job) {
        if (Replication.isAskedBy(job)) {
            return Optional.of("replication");
        }
        if (job.speculate() != null) {
            return Optional.of("speculate");
        }
        if (job.priority() != 0) {
            return Optional.of("priority");
        }
        if (job.preemptible()) {
            return Optional.of("preemptible");
        }
        if (job.fewestTasks() < job.tasks()) {
            return Optional.of("minTasks");
        }
        return job.deadline() == null ? Optional.empty() : Optional.of("deadline");
    }

    public static boolean isAuto(String text) {
        return text.strip().equalsIgnoreCase("auto");
    }

    /** Parses a duration, or returns nothing for {@code auto}. */
    public static Optional<Duration> durationOrAuto(String text) {
        return isAuto(text) ? Optional.empty() : Optional.of(Durations.parse(text));
    }

    static Optional<Duration> defaultIdleTimeout(PolicyName policy) {
        return policy.isEarlyBinding() ? Optional.of(DEFAULT_IDLE_TIMEOUT) : Optional.empty();
    }
}
