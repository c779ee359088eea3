package io.muster.settings;

import static io.muster.api.InvalidInputException.check;

import org.jspecify.annotations.Nullable;
import java.time.Duration;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.util.List;

/** The methods that a backfill pool may turn on. The settings file lists them among the pool's other settings. */
public record BackfillOptions(JobOrder order, LocalityMode locality, @Nullable Duration timeSlice) {
    public static final BackfillOptions DEFAULT = new BackfillOptions(JobOrder.ARRIVAL, LocalityMode.OFF, null);

    static final List<String> NAMES = List.of("order", "locality", "timeSlice");

    public BackfillOptions {
        check(
                timeSlice == null || (timeSlice.toSeconds() >= 1 && timeSlice.compareTo(Duration.ofDays(7)) <= 0),
                "timeSlice",
                "must be from 1s to 7d, or off");
    }

    static BackfillOptions read(PolicyName policy, Fields fields) {
        for (String name : NAMES) {
            if (policy.isEarlyBinding() && fields.has(name)) {
                throw fields.error(name, "needs policy backfill, not " + policy);
            }
        }
        return fields.build(() -> new BackfillOptions(
                fields.get("order", text -> Scalars.choice(text, JobOrder.class))
                        .orElse(DEFAULT.order),
                fields.get("locality", LocalityMode::parse).orElse(DEFAULT.locality),
                fields.get("timeSlice", PoolSettingsReader::durationOrOff)
                        .flatMap(slice -> slice)
                        .orElse(null)));
    }
}
