package io.muster.dispatcher.stored;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.policies.ledger.Bucket;
import io.muster.policies.ledger.Usage;
import org.jspecify.annotations.Nullable;

/** The stored form of a ledger {@link Bucket}. */
record StoredBucket(long hour, StoredAccount account, Times usage, long revision) {

    record Times(
            long lease,
            long busy,
            long overhead,
            long topUp,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long unscheduled,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long reserved) {}

    static StoredBucket of(Bucket bucket) {
        Usage usage = bucket.usage();
        return new StoredBucket(
                bucket.hour(),
                StoredAccount.of(bucket.account()),
                new Times(
                        usage.lease(),
                        usage.busy(),
                        usage.overhead(),
                        usage.topUp(),
                        usage.unscheduled() == 0 ? null : Long.valueOf(usage.unscheduled()),
                        usage.reserved() == 0 ? null : Long.valueOf(usage.reserved())),
                bucket.revision());
    }

    Bucket toBucket() {
        return new Bucket(
                hour,
                account.toAccount(),
                new Usage(
                        usage.lease(),
                        usage.busy(),
                        usage.overhead(),
                        requireNonNullElse(usage.unscheduled(), 0L),
                        usage.topUp(),
                        requireNonNullElse(usage.reserved(), 0L)),
                revision);
    }
}
