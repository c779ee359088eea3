/** Reads YAML and JSON into one tree that keeps line numbers and scalars as typed. Internal. */
@NullMarked
package io.muster.api.document;

import org.jspecify.annotations.NullMarked;
