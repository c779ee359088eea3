/**
 * The scheduler: a deterministic state machine without I/O, threads or a clock. Start at {@link
 * io.muster.policies.Scheduler}. It is one package so that its mutable parts stay hidden.
 *
 * <ul>
 *   <li>Before a pool: {@code Entrance}, {@code Dependencies}, {@code Quota}, and a {@code Route} with its {@code Chooser}.
 *   <li>A pool: {@code Pool}, {@code Fleet}, {@code Bays}, {@code Leases} and {@code Gangs}, which its {@code Policy} works through {@code Levers}.
 *   <li>AFCFS and LJFS: {@code PublishedPolicy}, {@code EarlyBinding}, {@code ShortestQueueFirst} and {@code LoadFactorScaling}.
 *   <li>Backfill: {@code Backfill}, {@code Lineup}, {@code Plan}, {@code Deadlines}, {@code Victims} and {@code DemandScaling}.
 * </ul>
 */
@NullMarked
package io.muster.policies;

import org.jspecify.annotations.NullMarked;
