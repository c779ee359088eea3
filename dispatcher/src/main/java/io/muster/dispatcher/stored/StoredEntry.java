package io.muster.dispatcher.stored;

import io.muster.api.report.BudgetView;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.OutputRange;
import io.muster.policies.facts.ElementPage;
import java.util.List;

/** The stored form of each kind of {@link Entry} that has a value. A deletion is stored as tombstones instead. */
sealed interface StoredEntry {

    Entry toEntry();

    static StoredEntry of(Entry entry) {
        if (entry instanceof Entry.Job job) {
            return new Job(StoredSubmission.of(job.submission()));
        } else if (entry instanceof Entry.Attempt attempt) {
            return new Attempt(
                    attempt.arrival(),
                    StoredAttempt.of(attempt.attempt()),
                    new Attempt.Output(attempt.output().from(), attempt.output().to()));
        } else if (entry instanceof Entry.JobEnd end) {
            return new JobEnd(end.arrival(), end.endedAt(), StoredOutcome.of(end.outcome()));
        } else if (entry instanceof Entry.JobAmended amended) {
            return new JobAmended(amended.arrival(), StoredAmendments.of(amended.amendments()));
        } else if (entry instanceof Entry.ArrayTotals array) {
            return new ArrayTotals(array.arrival(), StoredArraySummary.of(array.summary()));
        } else if (entry instanceof Entry.ArrayPage page) {
            return new ArrayPage(page.arrival(), page.number(), page.page().runs());
        } else if (entry instanceof Entry.Worker worker) {
            return new Worker(StoredWorker.of(worker.worker()));
        } else if (entry instanceof Entry.Machine machine) {
            return new Machine(StoredReputation.of(machine.reputation()));
        } else if (entry instanceof Entry.Cost cost) {
            return new Cost(StoredBucket.of(cost.bucket()));
        } else if (entry instanceof Entry.Position position) {
            return new Position(position.topicId(), position.partition(), position.next());
        } else if (entry instanceof Entry.Delivered delivered) {
            return new Delivered(delivered.topicId(), delivered.next());
        } else if (entry instanceof Entry.Level level) {
            return new Level(level.level());
        } else if (entry instanceof Entry.Pool pool) {
            return new Pool(pool.name(), pool.drained());
        } else if (entry instanceof Entry.Budget budget) {
            return new Budget(budget.queue(), budget.level(), budget.holdsJobs());
        } else if (entry instanceof Entry.Reservation reserved) {
            return new Reservation(StoredReservation.of(reserved.reservation()));
        } else if (entry instanceof Entry.File file) {
            return StoredFile.of(file.record());
        } else if (entry instanceof Entry.Progress progress) {
            return new Progress(
                    progress.revision(),
                    StoredCounters.of(progress.counters()),
                    progress.forgottenUntil(),
                    progress.settledUntil(),
                    progress.costLabels());
        }
        throw new IllegalArgumentException("no stored form for " + entry.getClass());
    }

    sealed interface File extends StoredEntry permits StoredFile.Part, StoredFile.Folder, StoredFile.Saved {}

    record Job(StoredSubmission submission) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.Job(submission.toSubmission());
        }
    }

    record Attempt(long arrival, StoredAttempt attempt, Output output) implements StoredEntry {
        record Output(long from, long to) {}

        @Override
        public Entry toEntry() {
            return new Entry.Attempt(arrival, attempt.toAttempt(), new OutputRange(output.from(), output.to()));
        }
    }

    record JobEnd(long arrival, long endedAt, StoredOutcome outcome) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.JobEnd(arrival, endedAt, outcome.toOutcome());
        }
    }

    record JobAmended(long arrival, StoredAmendments amendments) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.JobAmended(arrival, amendments.toAmendments());
        }
    }

    record ArrayTotals(long arrival, StoredArraySummary summary) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.ArrayTotals(arrival, summary.toSummary());
        }
    }

    record ArrayPage(long arrival, int number, String states) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.ArrayPage(arrival, number, new ElementPage(states));
        }
    }

    record Worker(StoredWorker worker) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.Worker(worker.toWorker());
        }
    }

    record Machine(StoredReputation reputation) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.Machine(reputation.toReputation());
        }
    }

    record Cost(StoredBucket bucket) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.Cost(bucket.toBucket());
        }
    }

    record Position(String topicId, int partition, long next) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.Position(topicId, partition, next);
        }
    }

    record Delivered(String topicId, long next) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.Delivered(topicId, next);
        }
    }

    record Level(int level) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.Level(level);
        }
    }

    record Pool(String name, boolean drained) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.Pool(name, drained);
        }
    }

    record Budget(String queue, BudgetView.Level level, boolean holdsJobs) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.Budget(queue, level, holdsJobs);
        }
    }

    record Reservation(StoredReservation reservation) implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.Reservation(reservation.toReservation());
        }
    }

    record Progress(
            long revision, StoredCounters counters, long forgottenUntil, long settledUntil, List<String> costLabels)
            implements StoredEntry {
        @Override
        public Entry toEntry() {
            return new Entry.Progress(revision, counters.toCounters(), forgottenUntil, settledUntil, costLabels);
        }
    }
}
