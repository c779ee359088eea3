package io.muster.settings;

import io.muster.api.document.Fields;
import io.muster.api.job.Resources;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a pool's workers can offer to a task. A pool either lists its shapes, or has workers of one size.
 *
 * @param listed cheapest first; among equal prices smallest first, and then in the order of the file
 * @param maxResources the most of each resource that the listed shapes of all workers may add up to
 * @param podSize what the template of a Kubernetes pool without shapes gives each pod
 * @param machine what the machine of a local pool without shapes has, which its workers share; null if it is not known
 */
public record PoolShapes(
        List<Shape> listed,
        Map<Resource, Long> maxResources,
        @Nullable Resources podSize,
        @Nullable Resources machine) {
    private static final int MAX_SHAPES = 100;

    static PoolShapes read(
            Fields pool,
            ProviderName provider,
            @Nullable BigDecimal poolPrice,
            Duration leaseTimeout,
            @Nullable WorkerTemplate template) {
        Fields section = pool.section("shapes");
        if (!section.names().isEmpty() && provider == ProviderName.EXTERNAL) {
            throw pool.error("shapes", "has no meaning for machines that join, which report their own hardware");
        }
        if (section.names().size() > MAX_SHAPES) {
            throw pool.error("shapes", "is past the limit of " + MAX_SHAPES + " shapes");
        }
        Map<Resource, Long> maxResources = Resource.readLimits(pool);
        if (section.names().isEmpty() && !maxResources.isEmpty()) {
            throw pool.error(
                    maxResources.keySet().iterator().next().quotaSetting(), "needs shapes, whose sizes it adds up");
        }
        List<Shape> listed = new ArrayList<>();
        for (String name : section.names()) {
            section.checkName(name);
            if (provider == ProviderName.KUBERNETES && !name.matches(".{0,62}[A-Za-z0-9]")) {
                throw section.error(
                        name,
                        "becomes a pod's label, so it must have at most 63 characters, and end in a letter or digit");
            }
            Shape shape = Shape.read(name, section.section(name), provider, poolPrice, leaseTimeout);
            listed.add(within(maxResources, shape, pool));
        }
        // Helm sorts a mapping by name, so the order of the file alone would put "large" before "small".
        listed.sort(Comparator.comparing(Shape::pricePerHour).thenComparing(byMostOf(Resource.GPU)));
        return new PoolShapes(
                List.copyOf(listed),
                maxResources,
                template == null || !listed.isEmpty() ? null : template.podSize(),
                null);
    }

    /** Lowers the shape's maximum to what the pool's limits have room for, so that a wider gang is refused. */
    private static Shape within(Map<Resource, Long> limits, Shape shape, Fields pool) {
        long most = shape.maxWorkers();
        for (Map.Entry<Resource, Long> limit : limits.entrySet()) {
            long each = limit.getKey().of(shape.resources());
            if (each > limit.getValue()) {
                throw pool.error(
                        limit.getKey().quotaSetting(), "leaves no room for one worker of shape " + shape.name());
            }
            most = each == 0 ? most : Math.min(most, limit.getValue() / each);
        }
        return new Shape(
                shape.name(),
                shape.resources(),
                shape.pricePerHour(),
                (int) most,
                shape.leaseTimeout(),
                shape.template());
    }

    public Optional<Shape> find(@Nullable String name) {
        for (Shape shape : listed) {
            if (Objects.equals(shape.name(), name)) {
                return Optional.of(shape);
            }
        }
        return Optional.empty();
    }

    /** The listed shapes that a task may get, cheapest first. It gets GPUs unasked only if no other shape fits. */
    public List<Shape> fitting(Resources asked) {
        List<Shape> fitting =
                listed.stream().filter(shape -> shape.resources().covers(asked)).toList();
        List<Shape> withoutGpus =
                fitting.stream().filter(shape -> shape.resources().gpus() == 0).toList();
        return withoutGpus.isEmpty() ? fitting : withoutGpus;
    }

    /**
     * The size of the local worker for a task. Memory is rounded up by at most an eighth, so that jobs which each compute
     * their own amount need few kinds of worker. It is never rounded so far that fewer such tasks fit on the machine.
     */
    Resources localSizeFor(Resources asked, int maxWorkers) {
        long bytes = asked.memoryBytes();
        if (bytes == 0 || (machine != null && bytes > machine.memoryBytes())) {
            return asked;
        }
        long step = Math.max(1, Long.highestOneBit(bytes) / 8);
        long rounded = (bytes + step - 1) / step * step;
        if (machine != null) {
            rounded = Math.min(rounded, machine.memoryBytes() / Math.min(maxWorkers, machine.memoryBytes() / bytes));
        }
        return new Resources(asked.milliCpus(), rounded, asked.gpus(), asked.gpuType());
    }

    /** How many such tasks the local machine has room for at once. */
    int tasksOnMachine(Resources asked) {
        if (machine == null) {
            return Integer.MAX_VALUE;
        }
        long tasks = machine.covers(asked) ? Integer.MAX_VALUE : 0;
        for (Resource resource : Resource.values()) {
            long each = resource.of(asked);
            tasks = each == 0 ? tasks : Math.min(tasks, resource.of(machine) / each);
        }
        return (int) tasks;
    }

    /** Says what is on offer, if no worker could have what a task asks for. Machines that join may have anything. */
    Optional<String> offerIfTooSmall(Resources asked) {
        if (!listed.isEmpty()) {
            return fitting(asked).isEmpty()
                    ? Optional.of("no shape has that; the largest on offer " + describeLargest(asked))
                    : Optional.empty();
        }
        if (podSize != null && !podSize.covers(asked)) {
            return Optional.of("there are no shapes, and each pod has " + podSize.describe());
        }
        return machine == null || machine.covers(asked)
                ? Optional.empty()
                : Optional.of("the machine has " + machine.describe());
    }

    /** Names the shape with the most of each resource that is asked for, and one with each type of GPU if a type is. */
    private String describeLargest(Resources asked) {
        Set<Shape> largest = new LinkedHashSet<>();
        for (Resource resource : Resource.values()) {
            if (resource.of(asked) > 0) {
                largest.add(Collections.max(listed, byMostOf(resource)));
            }
        }
        Set<String> types = new HashSet<>();
        for (Shape shape :
                listed.stream().sorted(byMostOf(Resource.GPU).reversed()).toList()) {
            String type = shape.resources().gpuType();
            if (asked.gpuType() != null && type != null && types.add(type)) {
                largest.add(shape);
            }
        }
        return (largest.size() == 1 ? "is " : "are ")
                + largest.stream()
                        .map(shape ->
                                shape.name() + ", with " + shape.resources().describe())
                        .collect(Collectors.joining("; "));
    }

    private static Comparator<Shape> byMostOf(Resource resource) {
        return Comparator.<Shape>comparingLong(shape -> resource.of(shape.resources()))
                .thenComparingLong(shape -> shape.resources().milliCpus())
                .thenComparingLong(shape -> shape.resources().memoryBytes());
    }
}
