package io.muster.dispatcher.state;

import io.muster.api.feature.FeatureLevel;
import io.muster.api.report.BudgetView;
import io.muster.policies.facts.Amendments;
import io.muster.policies.facts.ArraySummary;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.ElementPage;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Reputation;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Bucket;
import java.util.List;

/**
 * One change to the {@link State}: the new value of one thing, or its deletion. A commit is a list of entries, and the
 * state is the result of applying them all in order.
 */
public sealed interface Entry {
    State applyTo(State state);

    record Job(Submission submission) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.jobs().with(CommittedJob.of(submission)));
        }
    }

    record Attempt(long arrival, AttemptRecord attempt, OutputRange output) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.jobs().change(arrival, job -> job.with(attempt, output)));
        }
    }

    record JobEnd(long arrival, long endedAt, Outcome outcome) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.jobs().change(arrival, job -> job.ended(outcome, endedAt)));
        }
    }

    /**
     * What users have changed. It also clears the job's end, because only a retry amends a job that has ended. So
     * whichever of the two comes later in the compacted topic holds, and a retry needs no tombstone.
     */
    record JobAmended(long arrival, Amendments amendments) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.jobs().change(arrival, job -> job.with(amendments)));
        }
    }

    record JobForgotten(long arrival, int attempts, boolean wasAmended) implements Entry {
        public JobForgotten(long arrival, int attempts) {
            this(arrival, attempts, false);
        }

        @Override
        public State applyTo(State state) {
            return state.with(state.jobs().without(arrival));
        }
    }

    /** One page of the states of an array's elements. */
    record ArrayPage(long arrival, int number, ElementPage page) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.jobs().changeArray(arrival, progress -> progress.with(number, page)));
        }
    }

    record ArrayTotals(long arrival, ArraySummary summary) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.jobs().changeArray(arrival, progress -> progress.with(summary)));
        }
    }

    /** Deletes an array's further records. It follows {@link JobForgotten}, which has removed them from the state. */
    record ArrayForgotten(long arrival, List<Integer> pages) implements Entry {
        @Override
        public State applyTo(State state) {
            return state;
        }
    }

    record Worker(WorkerRecord worker) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.workers().with(worker));
        }
    }

    record WorkerForgotten(String id) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.workers().without(id));
        }
    }

    record Machine(Reputation reputation) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.workers().with(reputation));
        }
    }

    record MachineForgotten(String pool, String name) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.workers().withoutReputation(pool, name));
        }
    }

    record Cost(Bucket bucket) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.ledger().with(bucket));
        }
    }

    record CostsForgotten(long hour, List<Account> accounts) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.ledger().without(hour));
        }
    }

    /**
     * How far an intake partition has been read.
     *
     * @param topicId Kafka's topic id, so that a recreated topic is read from its start
     */
    record Position(String topicId, int partition, long next) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(this);
        }
    }

    /** The state includes every commit before this offset of the commit log. */
    record Delivered(String topicId, long next) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(this);
        }
    }

    /**
     * The {@link FeatureLevel} that a release must support to open the store. A store without it is at the first level.
     */
    record Level(int level) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(this);
        }
    }

    record Pool(String name, boolean drained) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.drainsAndBudgets().with(this));
        }
    }

    /** The last announced level of a queue's budget. */
    record Budget(String queue, BudgetView.Level level, boolean holdsJobs) implements Entry {
        public static Budget of(BudgetView view) {
            return new Budget(view.queue(), view.level(), view.holdsJobs());
        }

        public static Budget unspent(String queue) {
            return new Budget(queue, BudgetView.Level.OK, false);
        }

        @Override
        public State applyTo(State state) {
            return state.with(state.drainsAndBudgets().with(this));
        }
    }

    record Reservation(CommittedReservation reservation) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.reservations().with(reservation));
        }
    }

    record ReservationForgotten(String id) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.reservations().without(id));
        }
    }

    record File(FileRecord record) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.files().with(record));
        }
    }

    record FileForgotten(FileRecord.Key key) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.files().without(key));
        }
    }

    /**
     * The entry that ends every commit.
     *
     * @param revision counts the commits
     * @param forgottenUntil no forgotten job or worker ended later than this
     * @param settledUntil the hour up to which the ledger includes open leases and attempts
     * @param costLabels the labels by which the ledger has grouped those open leases and attempts
     */
    record Progress(long revision, Counters counters, long forgottenUntil, long settledUntil, List<String> costLabels)
            implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(this);
        }
    }
}
