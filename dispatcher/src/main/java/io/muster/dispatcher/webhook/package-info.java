/** Sends each queue's events to its webhooks. */
@NullMarked
package io.muster.dispatcher.webhook;

import org.jspecify.annotations.NullMarked;
