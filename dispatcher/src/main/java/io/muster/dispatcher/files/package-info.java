/** Uploads, outputs and checkpoints: storing them, finding those of a job, and deleting those that nothing needs. */
@NullMarked
package io.muster.dispatcher.files;

import org.jspecify.annotations.NullMarked;
