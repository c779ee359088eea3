/** What agents, their provider and the dispatcher say to each other. Internal; plain types only, so that the agent needs no object mapper. */
@NullMarked
package io.muster.api.agent;

import org.jspecify.annotations.NullMarked;
