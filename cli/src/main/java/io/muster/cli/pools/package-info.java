/** The commands about pools, their workers and their costs, real or simulated. */
@NullMarked
package io.muster.cli.pools;

import org.jspecify.annotations.NullMarked;
