/** Measures the built program. Nothing here passes or fails. */
@NullMarked
package io.muster.benchmarks;

import org.jspecify.annotations.NullMarked;
