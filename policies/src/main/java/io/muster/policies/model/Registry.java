package io.muster.policies.model;

import io.muster.api.job.JobSpec;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.GangRequest;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds unfinished jobs and leased workers by id, and gives numbers to new ones. */
public final class Registry {
    private static final int MAX_SHARED_REQUESTS = 10_000;

    /** Most jobs ask for what others do, so a long queue keeps each request once. */
    private final Map<GangRequest, GangRequest> requests = new HashMap<>();

    private final Map<String, Job> jobs = new HashMap<>();
    private final Map<String, Worker> workers = new HashMap<>();
    private long lastArrival;
    private long lastWorkerNumber;

    public Registry(Counters counters) {
        lastArrival = counters.jobs();
        lastWorkerNumber = counters.workers();
    }

    public long lastArrival() {
        return lastArrival;
    }

    /** An array takes a number for each of its elements before its own. */
    public long nextArrival(JobSpec job) {
        lastArrival += job.array() == null ? 1 : job.array().size() + 1;
        return lastArrival;
    }

    public long lastWorkerNumber() {
        return lastWorkerNumber;
    }

    public long nextWorkerNumber() {
        return ++lastWorkerNumber;
    }

    public void skipWorkerNumbersTo(long number) {
        lastWorkerNumber = Math.max(lastWorkerNumber, number);
    }

    public @Nullable Job job(String id) {
        return jobs.get(id);
    }

    public @Nullable Worker worker(String id) {
        return workers.get(id);
    }

    public Collection<Job> jobs() {
        return jobs.values();
    }

    public Collection<Worker> workers() {
        return workers.values();
    }

    public void add(Job job) {
        jobs.put(job.id(), job);
        if (requests.size() > MAX_SHARED_REQUESTS) {
            requests.clear();
        }
        job.shareRequest(requests.computeIfAbsent(job.request(), first -> first));
    }

    public void add(Worker worker) {
        workers.put(worker.id(), worker);
    }

    public void remove(Job job) {
        jobs.remove(job.id());
    }

    public void remove(Worker worker) {
        workers.remove(worker.id());
    }
}
