/** Lets mpirun start its daemons on the other ranks' workers without ssh. */
@NullMarked
package io.muster.agent.mpi;

import org.jspecify.annotations.NullMarked;
