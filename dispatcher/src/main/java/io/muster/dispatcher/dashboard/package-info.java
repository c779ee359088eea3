/** The data behind the dashboard's pages, which is no part of the API. */
@NullMarked
package io.muster.dispatcher.dashboard;

import org.jspecify.annotations.NullMarked;
