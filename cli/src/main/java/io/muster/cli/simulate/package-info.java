/** The simulate command. */
@NullMarked
package io.muster.cli.simulate;

import org.jspecify.annotations.NullMarked;
