/** The HTTP API. */
@NullMarked
package io.muster.dispatcher.http;

import org.jspecify.annotations.NullMarked;
