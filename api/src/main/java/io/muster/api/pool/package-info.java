/** Pools, routes, workers, machines and advance reservations as HTTP and events show them. */
@NullMarked
package io.muster.api.pool;

import org.jspecify.annotations.NullMarked;
