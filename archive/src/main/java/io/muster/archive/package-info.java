/**
 * Turns a folder into a tar archive in parts, and back. The command and the agent both use it, and the service never
 * opens an archive.
 *
 * <p>{@link io.muster.archive.FolderScanner} lists a folder, {@link io.muster.archive.PackedFolder} names and sends its
 * parts, and {@link io.muster.archive.Unpacker} restores it. None of them holds more than one part in memory.
 */
@NullMarked
package io.muster.archive;

import org.jspecify.annotations.NullMarked;
