/** Costs, budgets and measures of a period, and the results of simulations and of searches for settings. */
@NullMarked
package io.muster.api.report;

import org.jspecify.annotations.NullMarked;
