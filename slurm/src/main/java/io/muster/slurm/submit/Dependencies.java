package io.muster.slurm.submit;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.client.Endpoint;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.job.BatchDetails;
import io.muster.slurm.query.JobFinder;
import io.muster.slurm.query.ServiceClient;
import io.muster.slurm.step.SealedJob;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Turns {@code --dependency} into what Muster waits for, and what the job checks itself when it starts. */
final class Dependencies {
    private static final String PROBLEM = "Job dependency problem: ";

    final List<String> after = new ArrayList<>();
    final List<String> afterAny = new ArrayList<>();
    final SealedJob.Conditions conditions = new SealedJob.Conditions(new ArrayList<>(), new ArrayList<>());

    private final Invocation invocation;
    private final ServiceClient service;
    private final JobFinder finder;
    private final boolean ofArray;

    private Dependencies(Invocation invocation, boolean ofArray) {
        this.invocation = invocation;
        this.service = new ServiceClient(invocation.client());
        this.finder = new JobFinder(service);
        this.ofArray = ofArray;
    }

    /** The name and the user are the new job's, for {@code singleton}. */
    static Dependencies of(String text, Invocation invocation, String name, String user, boolean ofArray) {
        if (text.contains("?")) {
            throw new InvalidInputException(PROBLEM + "Muster waits for all of a job's dependencies, so it has no '?'");
        }
        Dependencies dependencies = new Dependencies(invocation, ofArray);
        String type = "afterany";
        for (String clause : text.isEmpty() ? List.<String>of() : List.of(text.split(",", -1))) {
            List<String> words = new ArrayList<>(List.of(clause.split(":", -1)));
            if (clause.equalsIgnoreCase("singleton")) {
                dependencies.addSingleton(name, user);
                continue;
            }
            // A bare id has the type before it, as in afterok:1,2.
            type = clause.matches("[0-9].*") ? type : words.remove(0).toLowerCase(Locale.ROOT);
            if (words.isEmpty()) {
                throw new InvalidInputException(PROBLEM + Text.quote(clause) + " names no job");
            }
            for (String id : words) {
                dependencies.add(type, id);
            }
        }
        return dependencies;
    }

    private void add(String type, String id) {
        if (id.contains("+")) {
            throw new InvalidInputException(PROBLEM + "a dependency has no delay on Muster; use --begin");
        }
        JobView job = find(id.replaceFirst("_\\*$", ""));
        boolean corresponds = type.equals("aftercorr") && ofArray && job.array() != null;
        switch (corresponds ? "corresponding" : type) {
            case "afterok", "aftercorr" -> addSuccess(job);
            case "afterany" -> addEnd(job);
            case "afternotok" -> {
                addEnd(job);
                conditions.notOk().add(job.id());
            }
            case "corresponding" -> {
                invocation.warn("with aftercorr, every element waits until all of array " + job.id() + " has ended");
                addEnd(job);
                conditions.corresponding().add(job.id());
            }
            case "after" -> {
                if (job.state() == JobState.QUEUED
                        || (job.array() != null && job.array().queued() > 0)) {
                    throw new InvalidInputException(PROBLEM + "Muster cannot wait for job " + job.id()
                            + " to start; use afterany, or submit this job from that job's script");
                }
            }
            default ->
                throw new InvalidInputException(PROBLEM + Text.quote(type)
                        + " is not one of afterok, afterany, afternotok, aftercorr, after and singleton");
        }
    }

    /** The service takes only jobs that it still retains as dependencies. */
    private void addSuccess(JobView job) {
        if (!job.archived()) {
            after.add(job.id());
        } else if (job.state() != JobState.SUCCEEDED) {
            throw new InvalidInputException(PROBLEM + "job " + job.id() + " did not succeed");
        }
    }

    private void addEnd(JobView job) {
        if (!job.archived()) {
            afterAny.add(job.id());
        }
    }

    /** Queued jobs come first, so that one which starts between the two listings is still seen. */
    private void addSingleton(String name, String user) {
        if (ofArray) {
            throw new InvalidInputException(PROBLEM + "for an array, use %1 with afterany in place of singleton");
        }
        for (JobState state : List.of(JobState.QUEUED, JobState.RUNNING)) {
            Endpoint listing = Endpoint.of("jobs")
                    .withParam("state", state)
                    .withParam("name", name)
                    .withParam("user", user)
                    .withParam("label", BatchDetails.LOGIN_LABEL + "=" + invocation.login())
                    .withParam("archived", false);
            service.list(listing, null).forEach(this::addEnd);
        }
    }

    private JobView find(String id) {
        return finder.resolve(id)
                .orElseThrow(() -> new InvalidInputException(PROBLEM + "there is no job " + Text.quote(id)));
    }
}
