/** Jobs as they are submitted, changed and shown, with their readers and their rules. */
@NullMarked
package io.muster.api.job;

import org.jspecify.annotations.NullMarked;
