/** What Prometheus scrapes. */
@NullMarked
package io.muster.dispatcher.metrics;

import org.jspecify.annotations.NullMarked;
