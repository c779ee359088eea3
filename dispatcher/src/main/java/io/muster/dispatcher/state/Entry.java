package io.muster.dispatcher.state;

import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bucket;

/** The latest word on one thing. The state topic holds these, and the state is nothing but all of them applied. */
public sealed interface Entry {
    State applyTo(State state);

    record Job(Submission submission) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.jobs().with(StoredJob.of(submission)));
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

    record JobForgotten(long arrival, int attempts) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.jobs().without(arrival));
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

    record Cost(Bucket bucket) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(state.ledger().with(bucket));
        }
    }

    /**
     * How far an intake partition has been read.
     *
     * @param topicId Kafka's own, so that a topic that is made anew is read from its start
     */
    record Position(String topicId, int partition, long next) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(this);
        }
    }

    record Pool(String name, boolean drained) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(this);
        }
    }

    /**
     * What every commit updates.
     *
     * @param revision counts the commits
     * @param forgottenUntil no forgotten job or worker ended later than this
     */
    record Progress(long revision, Counters counters, long forgottenUntil) implements Entry {
        @Override
        public State applyTo(State state) {
            return state.with(this);
        }
    }
}
