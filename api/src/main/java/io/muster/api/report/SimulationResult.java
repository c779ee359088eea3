package io.muster.api.report;

import java.util.List;
import java.util.Map;

/**
 * What {@code simulate --json} prints.
 *
 * @param skipped the rows of the trace that were left out, counted by cause
 */
public record SimulationResult(Map<String, Long> skipped, List<PolicyResult> results) {}
