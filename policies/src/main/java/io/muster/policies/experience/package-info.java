/** What the scheduler learns from jobs and leases. None of it is stored: it is worked out again from those that are kept. */
@NullMarked
package io.muster.policies.experience;

import org.jspecify.annotations.NullMarked;
