/** Starts the built program and talks to it as users do, for the system tests and the benchmarks. */
@NullMarked
package io.muster.harness;

import org.jspecify.annotations.NullMarked;
