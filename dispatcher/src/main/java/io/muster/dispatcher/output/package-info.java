/** Task output: into its topic, and out again as text. */
@NullMarked
package io.muster.dispatcher.output;

import org.jspecify.annotations.NullMarked;
