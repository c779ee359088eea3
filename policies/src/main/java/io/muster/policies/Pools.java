package io.muster.policies;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.policies.attempts.AttemptLifecycle;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.migration.Migration;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Lists;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.pool.JobTarget;
import io.muster.policies.pool.Pool;
import io.muster.policies.pool.WorkersForCopies;
import io.muster.policies.reservations.ReservationCalendar;
import io.muster.policies.routing.Route;
import io.muster.settings.SchedulerSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A scheduler's pools and routes by name, with the steps of a decision that concern them all. */
final class Pools {
    private final Map<String, Pool> pools = new LinkedHashMap<>();
    private final Map<String, Route> routes = new LinkedHashMap<>();
    private @Nullable Migration migration;
    private final Map<String, ReservationCalendar> calendars = new LinkedHashMap<>();

    void add(String name, Pool pool) {
        pools.put(name, pool);
    }

    /** The pools must all have been added. */
    void addRoutes(
            SchedulerSettings settings, SchedulingContext context, ChangeLog changes, Predicate<Job> lacksQuota) {
        Map<String, List<Pool>> migrating = new LinkedHashMap<>();
        settings.routes().forEach((name, route) -> {
            List<Pool> own = Lists.map(route.pools(), this::get);
            routes.put(name, new Route(route, own, context, changes));
            if (route.migrate()) {
                migrating.put(name, own);
            }
        });
        migration = migrating.isEmpty() ? null : new Migration(migrating, lacksQuota, context);
    }

    Pool get(String name) {
        return requireNonNull(pools.get(name), name);
    }

    Pool of(Worker worker) {
        return get(worker.record().pool());
    }

    /** A live view of the calendars of the pools that have had a reservation, so that the others cost nothing. */
    Map<String, ReservationCalendar> calendars() {
        return calendars;
    }

    ReservationCalendar openCalendar(String pool) {
        return calendars.computeIfAbsent(pool, name -> get(name).calendar());
    }

    JobTarget targetOf(Job job) {
        Route route = routes.get(job.submission().pool());
        return route == null ? get(job.pool()) : route;
    }

    AttemptLifecycle attemptsOf(Job job) {
        return get(job.pool()).attempts();
    }

    /** Says why a pool or route objects to the deadlines of jobs that are about to be submitted. */
    Optional<String> deadlineRefusal(List<JobSpec> specs, long lastArrival, long now) {
        List<Job> jobs = new ArrayList<>();
        for (JobSpec spec : specs) {
            if (spec.deadline() != null) {
                jobs.add(new Job(JobRecord.of(new Submission(lastArrival + jobs.size() + 1, spec, "", now))));
            }
        }
        return jobs.isEmpty() ? Optional.empty() : deadlineRefusal(jobs);
    }

    /** Says why a pool or route objects to the deadlines of these jobs, which have not been added to it. */
    Optional<String> deadlineRefusal(List<Job> jobs) {
        Map<Pool, List<Job>> byPool = new LinkedHashMap<>();
        for (Job job : jobs) {
            if (pools.containsKey(job.pool())) {
                byPool.computeIfAbsent(get(job.pool()), pool -> new ArrayList<>())
                        .add(job);
            }
        }
        return Stream.concat(
                        byPool.entrySet().stream().map(pool -> pool.getKey().deadlineRefusal(pool.getValue())),
                        routes.entrySet().stream()
                                .map(route -> route.getValue()
                                        .deadlineRefusal(jobs.stream()
                                                .filter(job -> job.pool().equals(route.getKey()))
                                                .toList())))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** The spare workers of the pool in which this job runs. */
    WorkersForCopies workersForCopiesOf(Job running) {
        Pool pool = get(running.pool());
        return pool.workersForCopies(routes.values().stream().anyMatch(route -> route.hasJobsFor(pool)));
    }

    /** Routes and advance reservations plan by the clock, so any decision may act on them. */
    boolean areSettled() {
        for (Pool pool : pools.values()) {
            if (!pool.isSettled()) {
                return false;
            }
        }
        return routes.isEmpty() && calendars.isEmpty();
    }

    void maintainWorkers() {
        calendars.values().forEach(ReservationCalendar::applyMaintenance);
        pools.values().forEach(Pool::maintainWorkers);
    }

    void routeJobs() {
        routes.values().forEach(Route::dispatch);
    }

    /** Returns when to decide again if nothing else happens. */
    long schedule() {
        if (migration != null) {
            migration.plan();
        }
        long wakeAt = Micros.NEVER;
        for (Pool pool : pools.values()) {
            wakeAt = Math.min(wakeAt, pool.schedule());
        }
        for (Route route : routes.values()) {
            wakeAt = Math.min(wakeAt, route.wakeAt());
        }
        return migration == null ? wakeAt : Math.min(wakeAt, migration.wakeAt());
    }
}
