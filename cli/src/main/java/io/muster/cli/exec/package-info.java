/** {@code muster exec}, which runs a command inside a running task. */
@NullMarked
package io.muster.cli.exec;

import org.jspecify.annotations.NullMarked;
