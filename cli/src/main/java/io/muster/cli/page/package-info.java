/** The page of charts that a simulation writes. */
@NullMarked
package io.muster.cli.page;

import org.jspecify.annotations.NullMarked;
