/** Workers as pods. */
@NullMarked
package io.muster.vm.kubernetes;

import org.jspecify.annotations.NullMarked;
