/** Pools and workers as they are shown. */
@NullMarked
package io.muster.api.pool;

import org.jspecify.annotations.NullMarked;
