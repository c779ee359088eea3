package io.muster.dispatcher.musterjob;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.document.Documents;
import io.muster.api.document.Node;
import io.muster.api.job.JobReader;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.admission.IdConflict;
import io.muster.dispatcher.loop.Batch;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a resource's spec, checks it as any other job is checked, claims the resource and submits its job. */
final class Submitter {
    private static final long RETRY_DELAY = 5 * Micros.SECOND;
    private static final int MAX_CYCLE_SHOWN = 8;

    /** While the service is full no other job is tried, so the oldest is the first to get in. */
    private static final String EVERY_RESOURCE = "";

    /**
     * The result of one try to submit the job.
     *
     * @param resource its latest version
     * @param objection the status to show if the job was not accepted
     */
    record Result(MusterJob resource, @Nullable MusterJobStatus objection, List<String> warnings) {}

    private record Postponement(MusterJobStatus status, long until) {}

    private final MusterJobApi api;
    private final Leader leader;

    /** The resource that each waiting one waits for, by uid. It saves reading the spec again until that one is there. */
    private final Map<String, String> awaited = new HashMap<>();

    /** The resources that the service would not take yet, by uid, or under {@link #EVERY_RESOURCE} if it takes none. */
    private final Map<String, Postponement> postponed = new HashMap<>();

    Submitter(MusterJobApi api, Leader leader) {
        this.api = api;
        this.leader = leader;
    }

    /** Returns the status of a resource that is known to have to wait, without a call to the API server. */
    Optional<MusterJobStatus> knownWait(MusterJob resource) {
        String name = awaited.get(resource.uid());
        if (name != null && new Dependencies(api, leader.state(), resource.namespace()).isMissing(name)) {
            return Optional.of(waitingFor(name));
        }
        awaited.remove(resource.uid());
        return Stream.of(resource.uid(), EVERY_RESOURCE)
                .flatMap(key -> Stream.ofNullable(postponed.get(key)))
                .filter(postponement -> leader.now() < postponement.until())
                .map(Postponement::status)
                .findFirst();
    }

    /** The caller has made sure that, as of {@code state}, the job has never been submitted. */
    Result submit(MusterJob resource, State state, Settings settings) {
        MusterJob latest = resource;
        try {
            Node document = Documents.read(api.readSpec(resource)).get(0);
            JobSpec written = JobReader.read(document);
            Dependencies dependencies = new Dependencies(api, state, resource.namespace());
            JobSpec admitted = admit(resource, written, settings);
            Optional<String> missing = dependencies.firstMissing(admitted);
            if (missing.isPresent()) {
                return new Result(resource, await(resource, missing.get()), List.of());
            }
            JobSpec job = dependencies.resolve(admitted);
            String id = requireNonNull(job.id());
            state.jobs().find(id).ifPresent(other -> checkIsSame(resource, job, other.record()));
            latest = api.writeMetadata(
                    resource,
                    new Claim(id, resource.uid(), state.progress().counters().time()),
                    true);
            Optional<MusterJobStatus> wait =
                    leader.commit("musterjob-submit", batch -> trySubmit(batch, job, resource));
            if (wait.isPresent()) {
                boolean isFull = wait.get().reason().equals(Refusal.FULL.name());
                postponed.put(
                        isFull ? EVERY_RESOURCE : resource.uid(),
                        new Postponement(wait.get(), leader.now() + RETRY_DELAY));
                // An old claim would make it look as if the job might have run and been forgotten.
                return new Result(api.writeMetadata(latest, null, false), wait.get(), List.of());
            }
            List<String> warnings = JobReader.warnings(document, written).values().stream()
                    .map(Submitter::withoutLine)
                    .toList();
            return new Result(latest, null, warnings);
        } catch (InvalidInputException e) {
            String message = withoutLine(e.getMessage());
            return new Result(latest, MusterJobStatus.refused(e.refusal().name(), message, leader.now()), List.of());
        }
    }

    void retainOnly(Set<String> uids) {
        awaited.keySet().retainAll(uids);
        postponed.values().removeIf(postponement -> leader.now() >= postponement.until());
    }

    private static JobSpec admit(MusterJob resource, JobSpec job, Settings settings) {
        List<String> queues = requireNonNull(settings.musterJobs()).queuesOf(resource.namespace());
        String queue = requireNonNullElse(job.queue(), queues.get(0));
        if (!queues.contains(queue)) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "namespace " + resource.namespace() + " may not use queue " + queue + ", only "
                            + String.join(", ", queues));
        }
        Admission.checkUnauthenticated(job);
        Map<String, String> labels = new TreeMap<>(job.labels());
        labels.put(MusterJob.JOB_LABEL, resource.key());
        return new Admission(settings).admit(job.toBuilder().labels(labels).build(), resource::generatedId, queue);
    }

    /** A resource that is created again with the same {@code id} and spec takes over the earlier one's job. */
    private static void checkIsSame(MusterJob resource, JobSpec job, JobRecord existing) {
        if (!resource.owns(existing)) {
            // A namespace's users may have no role in Muster, so they are told nothing about the other job.
            throw new InvalidInputException(
                    Refusal.ID_CONFLICT,
                    "the id '" + job.id()
                            + "' belongs to a job that is not from this resource, so this one was not run");
        }
        JobSpec submitted = existing.submission().submitted();
        // A job that names a reservation may have been given that reservation's pool.
        JobSpec resent = job.toBuilder()
                .pool(job.pool() == null ? submitted.pool() : job.pool())
                .buildUnchecked();
        if (!submitted.equals(resent)) {
            throw IdConflict.between(submitted, resent);
        }
    }

    /** Returns why the job must be tried again later, if it must. */
    private static Optional<MusterJobStatus> trySubmit(Batch batch, JobSpec job, MusterJob resource) {
        if (!batch.hasLevelFor(job)) {
            return Optional.of(MusterJobStatus.pending(
                    "UPGRADING", "a job needs a feature that an older dispatcher lacks; upgrade or stop that one"));
        }
        try {
            batch.submit(List.of(job), resource.user());
            return Optional.empty();
        } catch (InvalidInputException e) {
            if (e.refusal() != Refusal.FULL) {
                throw e;
            }
            return Optional.of(MusterJobStatus.pending(
                    Refusal.FULL.name(), "Muster is at its limit of unfinished jobs, so this one waits for room"));
        }
    }

    /** Resources are created in any order, so one waits for a dependency that is not there yet. A cycle is refused. */
    private MusterJobStatus await(MusterJob resource, String dependency) {
        Set<String> chain = new LinkedHashSet<>();
        String next = dependency;
        while (next != null && !next.equals(resource.name()) && chain.add(next)) {
            next = api.find(resource.namespace(), next)
                    .map(other -> awaited.get(other.uid()))
                    .orElse(null);
        }
        if (resource.name().equals(next)) {
            List<String> cycle = new ArrayList<>(chain);
            cycle.add(0, resource.name());
            throw new InvalidInputException(
                    Refusal.DEPENDENCY_CYCLE,
                    "these wait for each other in a cycle: " + Text.list(cycle, MAX_CYCLE_SHOWN));
        }
        awaited.put(resource.uid(), dependency);
        return waitingFor(dependency);
    }

    private static MusterJobStatus waitingFor(String dependency) {
        return MusterJobStatus.pending(
                "DEPENDENCY",
                "waits for the MusterJob " + Text.quote(dependency) + ", which does not exist or has no job yet");
    }

    /** The spec arrives as one line of JSON, whose number would mean nothing to its author. */
    private static String withoutLine(String message) {
        return message.replaceFirst("^line 1: ", "");
    }
}
