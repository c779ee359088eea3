/** The messages of a session of {@code muster exec}, which runs a command inside a running task. */
@NullMarked
package io.muster.api.exec;

import org.jspecify.annotations.NullMarked;
