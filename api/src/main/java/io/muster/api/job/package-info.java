/** Jobs as they are submitted and as they are shown. */
@NullMarked
package io.muster.api.job;

import org.jspecify.annotations.NullMarked;
