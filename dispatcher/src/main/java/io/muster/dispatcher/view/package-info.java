/** Turns the state into the public views of jobs, workers, pools, machines and reservations, for HTTP and events. */
@NullMarked
package io.muster.dispatcher.view;

import org.jspecify.annotations.NullMarked;
