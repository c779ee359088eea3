/** What every part of Muster shares: JSON, time and the error for bad input. */
@NullMarked
package io.muster.api;

import org.jspecify.annotations.NullMarked;
