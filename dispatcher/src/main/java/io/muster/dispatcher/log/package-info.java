/** Writes the starts and ends of jobs and of exec sessions, and the changes of reservations, to the service's log. */
@NullMarked
package io.muster.dispatcher.log;

import org.jspecify.annotations.NullMarked;
