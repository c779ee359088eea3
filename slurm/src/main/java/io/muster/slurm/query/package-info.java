/** The commands that list jobs, workers and accounts: {@code squeue}, {@code sacct}, {@code sinfo} and {@code sacctmgr}. */
@NullMarked
package io.muster.slurm.query;

import org.jspecify.annotations.NullMarked;
