/** The dispatcher's side of workers: their providers, their agents and their credentials. */
@NullMarked
package io.muster.dispatcher.agents;

import org.jspecify.annotations.NullMarked;
