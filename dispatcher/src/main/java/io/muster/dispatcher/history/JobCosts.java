package io.muster.dispatcher.history;

import io.muster.api.report.JobCostList.JobCost;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/**
 * The jobs behind a cost, most expensive first.
 *
 * @param jobs one page of them
 * @param count the number of them all, in which an array counts once
 * @param total their cost together
 * @param parts what the query's jobs cost for every part, which is found on the way
 */
public record JobCosts(List<JobCost> jobs, long count, BigDecimal total, Map<CostPart, BigDecimal> parts) {}
