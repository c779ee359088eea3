/** Authenticates users and agents, decides what they may do, and keeps jobs' secrets and sealed variables. */
@NullMarked
package io.muster.dispatcher.access;

import org.jspecify.annotations.NullMarked;
