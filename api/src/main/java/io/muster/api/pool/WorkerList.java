package io.muster.api.pool;

import java.util.List;

/** The leased workers, in the order they were asked for. */
public record WorkerList(List<WorkerView> items) {}
