package io.muster.api.files;

import java.time.Instant;

/**
 * A folder that the service has stored.
 *
 * @param keptUntil when it is deleted, unless a job names it or its manifest is sent again
 */
public record Upload(String queue, String digest, Instant keptUntil) {}
