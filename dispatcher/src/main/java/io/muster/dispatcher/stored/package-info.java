/**
 * The format of the state topic and of the entries in the commit log. The components of the {@code Stored} records are
 * that format, so they are never renamed, and they use no class from another package except enums.
 *
 * <p>So the scheduler's and the API's classes can change freely, and loading never runs the checks of user input.
 */
@NullMarked
package io.muster.dispatcher.stored;

import org.jspecify.annotations.NullMarked;
