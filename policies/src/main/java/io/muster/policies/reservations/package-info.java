/** Advance reservations and maintenance windows: which workers they keep, from whom, and what goes unused. */
@NullMarked
package io.muster.policies.reservations;

import org.jspecify.annotations.NullMarked;
