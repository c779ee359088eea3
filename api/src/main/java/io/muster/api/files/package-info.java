/** Stored folders: their digests, manifests and limits, and the routes that carry them. */
@NullMarked
package io.muster.api.files;

import org.jspecify.annotations.NullMarked;
