/** Workers that bring themselves. */
@NullMarked
package io.muster.vm.external;

import org.jspecify.annotations.NullMarked;
