/** Moves running gangs to cheaper pools of their route. */
@NullMarked
package io.muster.policies.migration;

import org.jspecify.annotations.NullMarked;
