/** The checks that jobs, reservations and new settings must pass, and the limits on how many jobs the service keeps. */
@NullMarked
package io.muster.dispatcher.admission;

import org.jspecify.annotations.NullMarked;
