/**
 * Methods that look for the best point of a grid, in few evaluations. They know nothing of pools or jobs.
 *
 * <p>The genetic algorithm runs on Jenetics. Annealing and tabu search are Muster's own, because no library fitted:
 * Chips-n-Salsa is under the GPL, jMetal needs a library that is, the MOEA Framework is under the LGPL, and JAMES was
 * last released in 2016.
 */
@NullMarked
package io.muster.simulator.search;

import org.jspecify.annotations.NullMarked;
