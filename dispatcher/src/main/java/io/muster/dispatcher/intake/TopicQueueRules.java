package io.muster.dispatcher.intake;

import io.muster.api.InvalidInputException;
import io.muster.api.Names;
import io.muster.api.Refusal;
import io.muster.settings.IntakeTopic;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides which intake topics may submit, change and cancel the jobs of a queue. A queue with its own topic accepts no other.
 */
record TopicQueueRules(List<IntakeTopic> topics) {
    String defaultQueue(String topic) {
        return queueOf(topic).orElse(Names.DEFAULT);
    }

    void check(String topic, String queue) {
        Optional<String> only = queueOf(topic);
        List<String> ownTopics = new ArrayList<>();
        for (IntakeTopic intake : topics) {
            if (queue.equals(intake.queue())) {
                ownTopics.add(intake.topic());
            }
        }
        if (only.isPresent() && !only.get().equals(queue)) {
            throw new InvalidInputException(
                    Refusal.WRONG_TOPIC, "topic " + topic + " is for queue " + only.get() + " alone, not for " + queue);
        }
        if (only.isEmpty() && !ownTopics.isEmpty()) {
            throw new InvalidInputException(
                    Refusal.WRONG_TOPIC,
                    "jobs of queue " + queue + " are sent, changed and cancelled on " + String.join(" or ", ownTopics)
                            + " only");
        }
    }

    private Optional<String> queueOf(String topic) {
        for (IntakeTopic intake : topics) {
            if (intake.topic().equals(topic)) {
                return Optional.ofNullable(intake.queue());
            }
        }
        return Optional.empty();
    }
}
