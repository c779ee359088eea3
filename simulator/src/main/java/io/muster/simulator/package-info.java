/** Drives the production scheduler in virtual time. */
@NullMarked
package io.muster.simulator;

import org.jspecify.annotations.NullMarked;
