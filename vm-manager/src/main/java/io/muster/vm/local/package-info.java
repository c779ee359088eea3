/** Workers as processes on this machine. */
@NullMarked
package io.muster.vm.local;

import org.jspecify.annotations.NullMarked;
