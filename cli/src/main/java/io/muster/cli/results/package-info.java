/** Renders cost reports, budgets, and the results of simulations and searches as text. */
@NullMarked
package io.muster.cli.results;

import org.jspecify.annotations.NullMarked;
