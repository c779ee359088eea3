package io.muster.dispatcher.backup;

import static java.util.stream.Collectors.joining;

import io.muster.api.Durations;
import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.backup.BackupHeader;
import io.muster.api.backup.BackupTrailer;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.admission.SettingsCheck;
import io.muster.dispatcher.election.Member;
import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.ReservationRecord;
import io.muster.settings.Limits;
import io.muster.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Says whether a service with these settings may take this backup, and what it would lack afterwards. */
record RestoreRules(Settings settings, BackupHeader header) {
    /** The backup's id is stored as a position, under a name that no topic id can have. */
    private static final String MARKER_PREFIX = "restored:";

    private static final int MAX_NAMES_SHOWN = 10;

    static Entry.Position markerOf(BackupHeader header) {
        return new Entry.Position(MARKER_PREFIX + header.id(), 0, 1);
    }

    /** A restore holds jobs, and holds need the second feature level. */
    static int levelFor(BackupHeader header) {
        return Math.max(FeatureLevel.SECOND, header.featureLevel());
    }

    boolean isRestoredIn(State target) {
        return target.position(markerOf(header).topicId(), 0).isPresent();
    }

    void checkTarget(State target, Member oldestDispatcher) {
        // The counter alone shows nothing, because it skips ahead after a loss of data.
        boolean hasForgottenJobs =
                target.progress().counters().jobs() > 0 && target.progress().forgottenUntil() > 0;
        boolean wasRestored = target.positions().keySet().stream().anyMatch(name -> name.startsWith(MARKER_PREFIX));
        if (!target.jobs().all().isEmpty() || hasForgottenJobs || wasRestored) {
            throw new InvalidInputException(
                    Refusal.WRONG_STATE,
                    "the service has jobs or has had some; restore into one with a new data folder, Kafka cluster or kafka.prefix");
        }
        if (!target.reservations().live().isEmpty()) {
            throw new InvalidInputException(
                    Refusal.WRONG_STATE,
                    "the service has reservations, which might collide with the backup's; cancel them first");
        }
        if (levelFor(header) > Math.min(FeatureLevel.SUPPORTED, oldestDispatcher.level())) {
            throw new InvalidInputException(
                    Refusal.UNSUPPORTED,
                    "the backup needs feature level " + levelFor(header) + ", but the dispatcher at "
                            + oldestDispatcher.url() + " runs an older release; upgrade it first");
        }
        if (!header.currency().equals(settings.currency())) {
            throw new InvalidInputException("the backup's costs are in " + Text.quote(header.currency())
                    + ", but the service's currency is " + settings.currency() + "; change that setting first");
        }
    }

    /** The service would not start again with a job that none of its pools can take. */
    void checkJobs(State backup) {
        if (backup.progress().counters().jobs() == 0
                && backup.reservations().all().findAny().isEmpty()) {
            throw new InvalidInputException(
                    "the backup is of a service that had no jobs, so there is nothing to restore");
        }
        String pools = namesOf(backup.jobs()
                .queued()
                .map(JobRecord::pool)
                .filter(pool -> !settings.scheduler().names().contains(pool)));
        if (!pools.isEmpty()) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_POOL,
                    "the backup's unfinished jobs need pools or routes that the service lacks: " + pools
                            + "; add them to its settings until those jobs have ended");
        }
        try {
            new SettingsCheck(settings).check(backup);
        } catch (FatalException e) {
            throw new InvalidInputException(Refusal.UNSUPPORTED, "in the backup, " + e.getMessage());
        }
    }

    List<String> warnings(State backup, BackupTrailer trailer, long now) {
        List<String> warnings = new ArrayList<>();
        String queues = namesOf(backup.jobs()
                .queued()
                .map(job -> job.submission().queue())
                .filter(queue ->
                        !settings.queues().isEmpty() && !settings.queues().containsKey(queue)));
        if (!queues.isEmpty()) {
            warnings.add("unfinished jobs are in queues that the settings lack, so no quota or budget applies to them: "
                    + queues);
        }
        long withFiles = countQueued(backup, RestoreRules::usesFiles);
        if (!header.withFiles() && withFiles > 0) {
            warnings.add("the backup has no files, so up to " + Text.count(withFiles, "unfinished job")
                    + " will fail for lack of an upload, inputs or a checkpoint");
        }
        if (trailer.lostParts() > 0) {
            warnings.add(
                    "the store had lost " + Text.count(trailer.lostParts(), "part") + " of files before the backup");
        }
        if (backup.positions().keySet().stream().anyMatch(RestoreRules::isByTopicName)) {
            warnings.add("the source's broker had no topic ids, so intake topics are read from their start");
        }
        String reservations = namesOf(backup.reservations().liveRecords().stream()
                .filter(reservation -> reservation.windowAt(now) != null)
                .map(ReservationRecord::id));
        if (!reservations.isEmpty()) {
            warnings.add("reservations are not held, and lease their workers unless you cancel them: " + reservations);
        }
        addRetentionWarnings(warnings, backup, trailer, now);
        return warnings;
    }

    private void addRetentionWarnings(List<String> warnings, State backup, BackupTrailer trailer, long now) {
        Limits limits = settings.limits();
        long tooOld = backup.jobs()
                .ended(0, Math.max(0, now - Micros.of(limits.finishedJobAge())))
                .count();
        long tooMany = backup.jobs().finished().count() - limits.finishedJobs();
        if (Math.max(tooOld, tooMany) > 0) {
            warnings.add("the service forgets " + Text.count(Math.max(tooOld, tooMany), "finished job")
                    + " at once, and keeps them only in the history; see limits."
                    + (tooOld >= tooMany ? "finishedJobAge" : "finishedJobs"));
        }
        if (backup.ledger().firstHour().orElse(now) + Micros.HOUR + Micros.of(limits.costAge()) <= now) {
            warnings.add("the service forgets the costs that are older than " + Durations.format(limits.costAge())
                    + " at once; see limits.costAge");
        }
        if (trailer.outputBytes() > limits.totalOutput()) {
            warnings.add("the oldest output will expire soon; see limits.totalOutput");
        } else if (trailer.outputBytes() > 0 && Micros.of(header.takenAt()) + Micros.of(limits.outputAge()) <= now) {
            warnings.add("the output will expire soon; see limits.outputAge");
        }
    }

    private static boolean isByTopicName(String position) {
        return !position.contains(":") && !RestoreCommits.isTopicId(position.substring(0, position.lastIndexOf('/')));
    }

    private static boolean usesFiles(JobSpec job) {
        return job.upload() != null || !job.inputs().isEmpty() || job.checkpoint();
    }

    private static long countQueued(State backup, Predicate<JobSpec> condition) {
        return backup.jobs()
                .queued()
                .filter(job -> job.submission().element() == null && condition.test(job.spec()))
                .count();
    }

    private static String namesOf(Stream<String> names) {
        return names.distinct().sorted().limit(MAX_NAMES_SHOWN).collect(joining(", "));
    }
}
