package io.muster.dispatcher.webhook;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.muster.api.Json;
import io.muster.api.Text;
import io.muster.settings.WebhookSettings;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * An event in the form that one webhook takes.
 *
 * @param id the event's id, which is the same in every try
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
record WebhookMessage(String id, String type, String subject, Instant time, byte[] body) {
    private static final ObjectMapper JSON = Json.newMapper();

    /** The id goes into a header, and a full stop in it would make the signed text ambiguous. */
    private static final Pattern ID = Pattern.compile("[\\w-]{1,128}");

    /**
     * Returns empty if the webhook does not want this record of the events topic.
     *
     * @throws IOException if the record is not an event of Muster's
     */
    static Optional<WebhookMessage> of(byte[] record, Webhook webhook) throws IOException {
        WebhookSettings settings = webhook.settings();
        String type = typeOf(record);
        if (!settings.events().contains(type)) {
            return Optional.empty();
        }
        JsonNode event = JSON.readTree(record);
        JsonNode data = event.path("data");
        JsonNode queue = type.startsWith("muster.budget.") ? data.path("queue") : data.at("/spec/queue");
        if (!webhook.queue().equals(queue.asText())) {
            return Optional.empty();
        }
        String id = event.path("id").asText();
        if (!ID.matcher(id).matches()) {
            throw new IOException("it has no valid id");
        }
        byte[] body = settings.format() == WebhookSettings.Format.SLACK ? SlackMessage.of(type, data) : record;
        return Optional.of(new WebhookMessage(id, type, event.path("subject").asText(), timeOf(event), body));
    }

    /** Names the event in the log. */
    @Override
    public String toString() {
        return type + " of " + Text.quote(subject) + " (event " + id + ")";
    }

    /** Every webhook reads every event, so the rest of an event is parsed only if its type is wanted. */
    private static String typeOf(byte[] record) throws IOException {
        try (JsonParser event = JSON.createParser(record)) {
            event.nextToken();
            for (String field = event.nextFieldName(); field != null; field = event.nextFieldName()) {
                event.nextToken();
                if (field.equals("type")) {
                    return event.getText();
                }
                event.skipChildren();
            }
        }
        throw new IOException("it has no type");
    }

    private static Instant timeOf(JsonNode event) throws IOException {
        try {
            return Instant.parse(event.path("time").asText());
        } catch (DateTimeParseException e) {
            throw new IOException("it has no valid time", e);
        }
    }
}
