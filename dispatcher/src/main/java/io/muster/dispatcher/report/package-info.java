/** Measures and costs of a period, and what other policies would have made of it. */
@NullMarked
package io.muster.dispatcher.report;

import org.jspecify.annotations.NullMarked;
