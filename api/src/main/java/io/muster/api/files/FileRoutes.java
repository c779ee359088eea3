package io.muster.api.files;

/**
 * The paths of the routes for files. Files belong to a queue: only its submitters and admins may use its routes, and
 * the same content in another queue is another file. Every request may be repeated, and should be after 429, 503 or a
 * broken connection. Errors are problem documents.
 *
 * <p>To store a folder, ask which parts are {@link #MISSING}, put those, and post the manifest. To read one, get its
 * manifest and then its parts.
 */
public final class FileRoutes {
    /** Under the API's root. {@code GET}, with an optional {@code queue} parameter, gives the {@link FileLimits}. */
    public static final String LIMITS = "/files/limits";

    /** Under {@link #ofQueue}. {@code POST} of a {@link DigestList} gives those that the queue lacks, each once. */
    public static final String MISSING = "/missing";

    /**
     * Under {@link #ofQueue}, and followed by a slash and a digest. {@code PUT} of {@code application/octet-stream}
     * stores a part and gives 204, or 400 if the content has another digest, or 507 {@code STORE_FULL}. {@code GET}
     * gives the part, or 404 {@code UNKNOWN_FILE}.
     */
    public static final String PARTS = "/parts";

    /**
     * Under {@link #ofQueue}. {@code POST} of a {@link Manifest} gives the {@link Upload} and renews its time. It gives
     * 400 {@code TOO_LARGE} past the limits, and 409 {@code MISSING_PARTS} if a part is not there. A part may expire
     * during an upload, so after 409 a client starts again from {@link #MISSING}. {@code GET}, followed by a slash and
     * a digest, gives the manifest, or 404 {@code UNKNOWN_FILE}.
     */
    public static final String MANIFESTS = "/manifests";

    /**
     * Under a job's path. {@code GET} gives a {@link SavedFolderPage} of the job's outputs, or those of an array's
     * elements. They are from the latest attempt that saved any, unless the parameter {@code attempt} names another.
     * The other parameters are {@code cursor} and {@code limit}.
     */
    public static final String OUTPUTS = "/outputs";

    private FileRoutes() {}

    /** Returns the path of a queue's files, under the API's root. */
    public static String ofQueue(String queue) {
        return "/queues/" + queue + "/files";
    }
}
