/** The commands that become the dispatcher program. */
@NullMarked
package io.muster.cli.launch;

import org.jspecify.annotations.NullMarked;
