/** The dispatcher program: what it claims, how its parts are joined, and how they start and stop. */
@NullMarked
package io.muster.dispatcher;

import org.jspecify.annotations.NullMarked;
