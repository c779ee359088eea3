/** What the scheduler knows of jobs and workers, as immutable values. Their fields are the stored format. */
@NullMarked
package io.muster.policies.facts;

import org.jspecify.annotations.NullMarked;
