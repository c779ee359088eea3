/** Lending this machine to a pool. */
@NullMarked
package io.muster.cli.join;

import org.jspecify.annotations.NullMarked;
