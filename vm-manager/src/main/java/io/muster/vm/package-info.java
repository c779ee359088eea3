/** Makes real workers match the scheduler's leases. */
@NullMarked
package io.muster.vm;

import org.jspecify.annotations.NullMarked;
