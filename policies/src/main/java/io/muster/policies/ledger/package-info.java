/** Accounts for every leased second. */
@NullMarked
package io.muster.policies.ledger;

import org.jspecify.annotations.NullMarked;
