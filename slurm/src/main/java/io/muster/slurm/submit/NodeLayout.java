package io.muster.slurm.submit;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.job.Resources;
import io.muster.slurm.step.Allocation;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A request spread over a number of nodes.
 *
 * @param perWorker what the job asks of Muster for each worker, which is what its fullest node needs
 */
record NodeLayout(Allocation allocation, Resources perWorker) {
    private static final long MILLI = 1000;

    /** Tasks on one node talk faster, which is taken to be worth this factor in price. */
    private static final double PRICE_OF_FEWER_NODES = 1.25;

    /**
     * Takes the fewest nodes that hold the request, unless more would cost clearly less. If no size of worker is known
     * to hold it, it takes the most nodes, for which the service accepts the job or says why not.
     */
    static NodeLayout choose(ResourceRequest request, Partition partition, boolean spread, Consumer<String> warnings) {
        int tasks = statedTasks(request);
        int fewest = Math.max(1, request.minNodes());
        if (tasks > 0 && request.tasksPerNode() > 0) {
            fewest = Math.max(fewest, divideUp(tasks, request.tasksPerNode()));
        }
        if (tasks > 0 && fewest > tasks) {
            warnings.accept("can't run %d processes on %d nodes, setting nnodes to %d".formatted(tasks, fewest, tasks));
            fewest = tasks;
        }
        int most = mostNodes(request, tasks, fewest);
        Map<Integer, Double> prices = new TreeMap<>();
        for (int nodes = spread ? most : fewest; nodes <= most; nodes++) {
            OptionalDouble price = priceOf(resourcesOn(request, tasks, nodes), nodes, partition);
            if (price.isPresent()) {
                prices.put(nodes, price.getAsDouble());
            }
        }
        // Nothing but a list of sizes shows that a pool cannot hold the smallest request.
        boolean unknown = partition.shapes().isEmpty() && (request.tasksPerNode() > 0 || tasks + request.gpus() == 0);
        double acceptable = prices.isEmpty() ? 0 : Collections.min(prices.values()) * PRICE_OF_FEWER_NODES;
        int nodes = prices.entrySet().stream()
                .filter(option -> option.getValue() <= acceptable)
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(unknown && !spread ? fewest : most);
        return on(request, tasks, nodes, partition).withinMachine(partition, warnings);
    }

    /** Gives each node all the CPUs of the cheapest worker that fits, as {@code --exclusive} does. */
    NodeLayout withWholeWorkers(Partition partition) {
        int cpus = partition
                .cheapest(perWorker, allocation.nodes())
                .map(shape -> (int) (shape.resources().milliCpus() / MILLI))
                .orElse(0);
        List<Integer> whole = Collections.nCopies(
                allocation.nodes(), Math.max(cpus, allocation.cpus().get(0)));
        return new NodeLayout(
                new Allocation(allocation.tasks(), whole, allocation.gpus()),
                cpus == 0 ? perWorker : withCpus(perWorker, whole.get(0)));
    }

    int tasks() {
        return allocation.tasks().stream().mapToInt(count -> count).sum();
    }

    /** Returns 0 if the number of tasks follows from the number of nodes. */
    private static int statedTasks(ResourceRequest request) {
        if (request.tasks() > 0 || request.gpus() == 0) {
            return request.tasks();
        }
        return request.gpusPerTask() > 0
                ? divideUp(request.gpus(), request.gpusPerTask())
                : request.gpus() * request.tasksPerGpu();
    }

    private static int mostNodes(ResourceRequest request, int tasks, int fewest) {
        if (request.maxNodes() > 0 && request.maxNodes() < fewest) {
            throw new InvalidInputException(
                    "Requested node configuration is not available: %d tasks do not fit on %d nodes at %d each"
                            .formatted(tasks, request.maxNodes(), request.tasksPerNode()));
        }
        int useful = Math.max(fewest, tasks > 0 ? tasks : request.gpus());
        return request.maxNodes() > 0 ? Math.min(useful, request.maxNodes()) : useful;
    }

    /** Returns nothing unless the pool is known to have room for so many such workers. */
    private static OptionalDouble priceOf(Resources each, int nodes, Partition partition) {
        Resources machine = partition.machine();
        if (machine == null) {
            return partition.cheapest(each, nodes).stream()
                    .mapToDouble(shape -> shape.pricePerHour().doubleValue() * nodes)
                    .findFirst();
        }
        Resources all = new Resources(
                each.milliCpus() * nodes, each.memoryBytes() * nodes, each.gpus() * nodes, each.gpuType());
        return machine.covers(all) ? OptionalDouble.of(nodes) : OptionalDouble.empty();
    }

    /** A local pool is where people try a script of several nodes, so its nodes may share the machine's CPUs. */
    private NodeLayout withinMachine(Partition partition, Consumer<String> warnings) {
        Resources machine = partition.machine();
        long wanted = perWorker.milliCpus() * allocation.nodes();
        if (machine == null || wanted <= machine.milliCpus() || perWorker.milliCpus() > machine.milliCpus()) {
            return this;
        }
        warnings.accept("the job's %d CPUs share the %d of the pool's machine"
                .formatted(wanted / MILLI, machine.milliCpus() / MILLI));
        return new NodeLayout(allocation, withCpus(perWorker, 0));
    }

    private static NodeLayout on(ResourceRequest request, int tasks, int nodes, Partition partition) {
        Resources each = resourcesOn(request, tasks, nodes);
        List<Integer> tasksByNode = IntStream.range(0, nodes)
                .mapToObj(node -> tasksOn(request, tasks, nodes, node))
                .toList();
        List<Integer> cpus = tasksByNode.stream()
                .map(count -> (int) cpusFor(request, count, each.gpus()))
                .toList();
        // One CPU is Slurm's default, so it must not keep a job from a pool that does not say what its workers have.
        boolean isDefault =
                each.milliCpus() == MILLI && partition.cheapest(each, 1).isEmpty();
        return new NodeLayout(new Allocation(tasksByNode, cpus, each.gpus()), isDefault ? withCpus(each, 0) : each);
    }

    private static Resources resourcesOn(ResourceRequest request, int tasks, int nodes) {
        int fullest = tasksOn(request, tasks, nodes, 0);
        long gpus = Math.max(gpusOn(request, nodes), (long) fullest * request.gpusPerTask());
        if (request.tasksPerGpu() > 0) {
            gpus = Math.max(gpus, divideUp(fullest, request.tasksPerGpu()));
        }
        long cpus = cpusFor(request, fullest, gpus);
        long units = switch (request.memoryPer()) {
            case "mem-per-cpu" -> cpus;
            case "mem-per-gpu" -> gpus;
            default -> 1;
        };
        // A double saturates where a long would wrap around, and the service then refuses the size.
        long memory = (long) ((double) request.memory() * (double) units);
        return new Resources(
                cpus * MILLI, memory, (int) Math.min(gpus, Integer.MAX_VALUE), gpus == 0 ? null : request.gpuType());
    }

    private static int tasksOn(ResourceRequest request, int tasks, int nodes, int node) {
        if (tasks > 0) {
            return tasks / nodes + (node < tasks % nodes ? 1 : 0);
        }
        return Math.max(1, Math.max(request.tasksPerNode(), gpusOn(request, nodes) * request.tasksPerGpu()));
    }

    private static int gpusOn(ResourceRequest request, int nodes) {
        return Math.max(requireNonNullElse(request.gpusPerNode(), 0), divideUp(request.gpus(), nodes));
    }

    private static long cpusFor(ResourceRequest request, int tasks, long gpus) {
        long ofTasks = (request.overcommit() ? 1L : tasks) * Math.max(1, request.cpusPerTask());
        return Math.max(ofTasks, Math.max(request.minCpus(), gpus * request.cpusPerGpu()));
    }

    private static Resources withCpus(Resources resources, int cpus) {
        return new Resources(cpus * MILLI, resources.memoryBytes(), resources.gpus(), resources.gpuType());
    }

    private static int divideUp(int dividend, int divisor) {
        return (dividend + divisor - 1) / divisor;
    }
}
