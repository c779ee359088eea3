package io.muster.slurm.query;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.job.Resources;
import io.muster.api.pool.PoolList;
import io.muster.api.pool.PoolView;
import io.muster.api.pool.RouteView;
import io.muster.api.pool.WorkerList;
import io.muster.client.Endpoint;
import io.muster.slurm.job.HostRanges;
import io.muster.slurm.query.ClusterNode.NodeState;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A pool as a partition. A route is one too, with the nodes of all its pools.
 *
 * @param isUp false if it is drained. Like a partition that is down, it then takes jobs and starts none
 * @param maxNodes the most that one job can have
 */
public record ClusterPartition(String name, boolean isDefault, boolean isUp, int maxNodes, List<ClusterNode> nodes) {
    public static List<ClusterPartition> read(ServiceClient service) {
        return of(
                service.get(Endpoint.of("pools"), PoolList.class),
                service.get(Endpoint.of("workers"), WorkerList.class));
    }

    static List<ClusterPartition> of(PoolList pools, WorkerList workers) {
        List<ClusterPartition> ofPools = pools.items().stream()
                .map(pool -> new ClusterPartition(
                        pool.name(),
                        pool.name().equals(pools.defaultPool()),
                        !pool.drained(),
                        pool.maxWorkers(),
                        nodesOf(pool, workers)))
                .toList();
        return Stream.concat(
                        ofPools.stream(),
                        pools.routes().stream().map(route -> ofRoute(route, ofPools, pools.defaultPool())))
                .toList();
    }

    /** In the short form, such as {@code gpu-cloud[1-8]}. */
    public static String namesOf(Stream<String> names) {
        return HostRanges.compress(
                names.distinct().sorted(HostRanges.NATURAL_ORDER).toList());
    }

    ClusterPartition with(List<ClusterNode> some) {
        return new ClusterPartition(name, isDefault, isUp, maxNodes, some);
    }

    private static ClusterPartition ofRoute(RouteView route, List<ClusterPartition> pools, String defaultPool) {
        List<ClusterPartition> members = pools.stream()
                .filter(pool -> route.pools().contains(pool.name()))
                .toList();
        return new ClusterPartition(
                route.name(),
                route.name().equals(defaultPool),
                members.stream().anyMatch(ClusterPartition::isUp),
                members.stream().mapToInt(ClusterPartition::maxNodes).max().orElse(0),
                members.stream().flatMap(pool -> pool.nodes().stream()).toList());
    }

    private static List<ClusterNode> nodesOf(PoolView pool, WorkerList workers) {
        List<ClusterNode> leased = workers.items().stream()
                .filter(worker -> worker.pool().equals(pool.name()))
                .map(worker -> ClusterNode.of(worker, pool))
                .toList();
        // Muster cannot start the machines of this provider. They join by themselves.
        int room = pool.provider().equals("external") ? 0 : Math.max(0, pool.maxWorkers() - leased.size());
        return Stream.concat(leased.stream(), roomOf(pool, room)).toList();
    }

    /** The shapes' limits may add up to more than the pool's. Its room is then shared evenly among them. */
    private static Stream<ClusterNode> roomOf(PoolView pool, int room) {
        if (pool.shapes().isEmpty()) {
            return IntStream.rangeClosed(1, room)
                    .mapToObj(number ->
                            unleased(pool, "cloud" + number, requireNonNullElse(pool.machine(), Resources.NONE)));
        }
        return IntStream.rangeClosed(1, room)
                .boxed()
                .flatMap(number -> pool.shapes().stream()
                        .filter(shape -> shape.workers() + number <= shape.maxWorkers())
                        .map(shape -> unleased(pool, shape.name() + "-cloud" + number, shape.resources())))
                .limit(room);
    }

    private static ClusterNode unleased(PoolView pool, String suffix, Resources resources) {
        String failure = requireNonNullElse(pool.leaseFailure(), "");
        return new ClusterNode(
                pool.name() + "-" + suffix,
                failure.isEmpty() ? NodeState.POWERED_DOWN : NodeState.UNAVAILABLE,
                resources,
                failure,
                null);
    }
}
