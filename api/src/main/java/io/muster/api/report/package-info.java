/** Measures of a period or of a simulation, and comparisons of policies. */
@NullMarked
package io.muster.api.report;

import org.jspecify.annotations.NullMarked;
