/** What Muster writes to its events and rejections topics. */
@NullMarked
package io.muster.api.event;

import org.jspecify.annotations.NullMarked;
