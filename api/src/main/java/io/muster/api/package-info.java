/** The basics that every part of Muster shares: JSON, time, quantities, names, and the errors for bad input. */
@NullMarked
package io.muster.api;

import org.jspecify.annotations.NullMarked;
