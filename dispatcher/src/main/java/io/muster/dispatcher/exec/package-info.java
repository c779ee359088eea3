/** Relays the sessions of {@code muster exec} between their clients and agents. They live only in the leader's memory. */
@NullMarked
package io.muster.dispatcher.exec;

import org.jspecify.annotations.NullMarked;
