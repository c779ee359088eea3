/** Fetches a task's files before its command starts, and saves its checkpoint and its outputs. */
@NullMarked
package io.muster.agent.files;

import org.jspecify.annotations.NullMarked;
