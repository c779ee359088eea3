package io.muster.client;

import io.muster.api.Json;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobView;
import io.muster.api.pool.PoolList;

/**
 * Sets up Jackson on another thread, while a command reads its arguments. Each of the two takes a third of a command's
 * time in a new JVM.
 */
public final class JsonWarmup {
    private JsonWarmup() {}

    /** The order is that in which a submission needs the types. */
    public static void startForSubmitting() {
        start(() -> {
            Json.prepareToRead(PoolList.class);
            Json.prepareToWrite(JobSpec.class);
            Json.prepareToRead(JobView.class);
        });
    }

    public static void startForReadingJobs() {
        start(() -> Json.prepareToRead(JobView.class));
    }

    private static void start(Runnable work) {
        Thread thread = new Thread(work, "json-warmup");
        thread.setDaemon(true);
        thread.start();
    }
}
