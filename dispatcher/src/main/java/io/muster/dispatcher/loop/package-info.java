/** The one thread that owns the scheduler: take inputs, decide, commit, tell. */
@NullMarked
package io.muster.dispatcher.loop;

import org.jspecify.annotations.NullMarked;
