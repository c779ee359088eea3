/** Talks to a running service. */
@NullMarked
package io.muster.cli.client;

import org.jspecify.annotations.NullMarked;
