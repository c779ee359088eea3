package io.muster.api.report;

import java.util.List;

/** The budgets, in the order of the settings. */
public record BudgetList(List<BudgetView> items) {}
