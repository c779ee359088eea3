/** Compares each queue's spending with its monthly budget, and forecasts the month's spending. */
@NullMarked
package io.muster.dispatcher.budget;

import org.jspecify.annotations.NullMarked;
