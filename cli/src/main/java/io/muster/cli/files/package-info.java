/** Sends folders to the service and fetches jobs' outputs: {@code muster upload} and {@code muster download}. */
@NullMarked
package io.muster.cli.files;

import org.jspecify.annotations.NullMarked;
