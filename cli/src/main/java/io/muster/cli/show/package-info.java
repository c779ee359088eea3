/** Tables for people and JSON for programs. */
@NullMarked
package io.muster.cli.show;

import org.jspecify.annotations.NullMarked;
