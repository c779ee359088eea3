/** The demo: a whole Muster in a temporary folder, with gangs that really talk. */
@NullMarked
package io.muster.cli.demo;

import org.jspecify.annotations.NullMarked;
