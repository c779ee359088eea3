/** Runs on a worker: fetches a task, runs it, reports. */
@NullMarked
package io.muster.agent;

import org.jspecify.annotations.NullMarked;
