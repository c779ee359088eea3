/** The commands that submit, list, follow, change and cancel jobs. */
@NullMarked
package io.muster.cli.jobs;

import org.jspecify.annotations.NullMarked;
