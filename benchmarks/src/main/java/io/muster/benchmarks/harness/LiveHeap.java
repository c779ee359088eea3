package io.muster.benchmarks.harness;

import io.muster.harness.Launcher;
import io.muster.harness.Service;
import java.util.List;

/** Measures the objects that a service's heap holds. */
public final class LiveHeap {
    private LiveHeap() {}

    /** A class histogram forces a full garbage collection, and its last number is the size of the live heap. */
    public static long bytesOf(Service service) {
        List<String> jcmd = List.of(
                System.getProperty("java.home") + "/bin/jcmd",
                Long.toString(service.process().handle().pid()),
                "GC.class_histogram");
        String histogram = Launcher.ofThisBuild(service.data().root())
                .startCommand(jcmd)
                .awaitExit()
                .out()
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }
}
