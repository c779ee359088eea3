package io.muster.api.exec;

/**
 * The answer to a write of frames.
 *
 * @param position how many bytes have been taken in all. If it has not moved, there was no room, and the write must be
 *     repeated
 */
public record ExecPosition(long position) {}
