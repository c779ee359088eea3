/** The commands about jobs. */
@NullMarked
package io.muster.cli.jobs;

import org.jspecify.annotations.NullMarked;
