package io.muster.api.files;

/**
 * What a queue may store. The limits hold for each upload, and for each task's outputs and checkpoint.
 *
 * @param queue the queue that was asked about, or else the one that the caller's jobs get if they name none
 * @param maxBytes the limit on a manifest's archive, and on its {@code unpackedBytes}
 * @param maxFiles the limit on a manifest's {@code files}
 * @param freeBytes the room that the store has left now. Only missing parts take any
 */
public record FileLimits(String queue, long maxBytes, long maxFiles, long freeBytes) {}
