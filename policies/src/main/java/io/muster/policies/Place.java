package io.muster.policies;

import java.util.List;

/**
 * Where a waiting job stands.
 *
 * @param workers those it is placed on; none while it is in the dispatcher queue
 */
public record Place(Demand demand, List<String> workers) {
    public static Place onArrival(int width) {
        return new Place(Demand.fresh(width), List.of());
    }
}
