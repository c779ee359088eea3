package io.muster.simulator;

import io.muster.api.settings.Sharing;
import java.util.Collection;
import java.util.List;

/** The jobs to simulate, and the provider's delays unless others are given. Each call for one run gives the same. */
public interface Workload {
    int runs();

    /** In order of submission. */
    Collection<Arrival> jobs(int run);

    Delays delays(int run);

    long meanLeaseDelay();

    Sharing sharing();

    static Workload of(List<Arrival> jobs) {
        return of(jobs, Sharing.PLAIN);
    }

    static Workload of(List<Arrival> jobs, Sharing sharing) {
        return new Workload() {
            @Override
            public Sharing sharing() {
                return sharing;
            }

            @Override
            public int runs() {
                return 1;
            }

            @Override
            public Collection<Arrival> jobs(int run) {
                return jobs;
            }

            @Override
            public Delays delays(int run) {
                return Delays.fixed(0, 0);
            }

            @Override
            public long meanLeaseDelay() {
                return 0;
            }
        };
    }
}
