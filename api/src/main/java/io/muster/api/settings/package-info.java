/** The service's settings and how they are read. Internal. */
@NullMarked
package io.muster.api.settings;

import org.jspecify.annotations.NullMarked;
