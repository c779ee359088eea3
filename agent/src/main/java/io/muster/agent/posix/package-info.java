/** Calls the C library, to start processes in ways that the JDK cannot. */
@NullMarked
package io.muster.agent.posix;

import org.jspecify.annotations.NullMarked;
