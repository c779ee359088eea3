package io.muster.api.pool;

import java.util.List;

/** Every machine that is on record. */
public record MachineList(List<MachineView> items) {}
