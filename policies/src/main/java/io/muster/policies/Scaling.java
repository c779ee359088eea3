package io.muster.policies;

/** A policy's choice of when to lease and release. */
interface Scaling {
    Verdict verdict(Demand demand, Load load);

    /** How long a worker may stay empty. */
    long idleTimeout();
}
