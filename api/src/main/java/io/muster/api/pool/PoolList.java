package io.muster.api.pool;

import java.util.List;

/** The pools, in the order of the settings. */
public record PoolList(List<PoolView> items, List<RouteView> routes) {}
