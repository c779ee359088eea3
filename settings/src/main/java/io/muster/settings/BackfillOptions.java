package io.muster.settings;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Durations;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The methods that a backfill pool may turn on. The settings file lists them among the pool's other settings. */
public record BackfillOptions(
        JobOrder order, LocalityMode locality, @Nullable Duration timeSlice) {
    public static final BackfillOptions DEFAULT = new BackfillOptions(JobOrder.ARRIVAL, LocalityMode.OFF, null);

    static final List<String> NAMES = List.copyOf(DEFAULT.asWritten().keySet());

    public BackfillOptions {
        check(
                timeSlice == null || (timeSlice.toSeconds() >= 1 && timeSlice.compareTo(Duration.ofDays(7)) <= 0),
                "timeSlice",
                "must be from 1s to 7d, or off");
    }

    static BackfillOptions read(PolicyName policy, Fields fields) {
        BackfillOptions options = fields.build(() -> new BackfillOptions(
                fields.get("order", text -> Scalars.choice(text, JobOrder.class))
                        .orElse(DEFAULT.order),
                fields.get("locality", LocalityMode::parse).orElse(DEFAULT.locality),
                fields.get("timeSlice", PoolSettingsReader::durationOrOff)
                        .flatMap(slice -> slice)
                        .orElse(null)));
        for (String name : options.turnedOn().keySet()) {
            if (policy.isEarlyBinding()) {
                throw fields.error(name, "needs policy backfill, not " + policy);
            }
        }
        return options;
    }

    /** Every option's value as a settings file has it, by the option's name. */
    public Map<String, String> asWritten() {
        Map<String, String> values = new LinkedHashMap<>();
        values.put("order", order.toString());
        values.put("locality", locality.toString());
        values.put("timeSlice", timeSlice == null ? "off" : Durations.format(timeSlice));
        return values;
    }

    /** The same for only those that differ from their defaults. */
    public Map<String, String> turnedOn() {
        Map<String, String> values = asWritten();
        values.entrySet().removeAll(DEFAULT.asWritten().entrySet());
        return values;
    }
}
