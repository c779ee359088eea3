/** The commands that show pools, workers, machines, costs and budgets, drain pools, and manage advance reservations. */
@NullMarked
package io.muster.cli.pools;

import org.jspecify.annotations.NullMarked;
