package io.muster.api.pool;

import java.util.List;

/** Reservations, in the order of their present, next or last windows. */
public record ReservationList(List<ReservationView> items) {}
