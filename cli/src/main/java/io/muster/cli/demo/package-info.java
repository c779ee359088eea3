/** The {@code demo} command, which runs a whole Muster in a temporary folder and shows it at work on sample jobs. */
@NullMarked
package io.muster.cli.demo;

import org.jspecify.annotations.NullMarked;
