package io.muster.dispatcher.commit;

import io.muster.api.Micros;
import io.muster.api.event.UsageRecord;
import io.muster.dispatcher.stored.EntryFormat;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.Bucket;
import io.muster.policies.ledger.Usage;
import io.muster.policies.ledger.UsageByPrice;
import java.math.BigDecimal;

/** Turns a ledger bucket into the public record of the usage topic. */
public final class UsageRecords {
    private UsageRecords() {}

    public static UsageRecord of(Bucket bucket, String currency) {
        Account account = bucket.account();
        Usage usage = bucket.usage();
        long time = account.isPoolAccount() ? usage.lease() : usage.busy();
        UsageByPrice usageByPrice =
                UsageByPrice.of(account.pricePerHour(), new Usage(time - usage.unscheduled(), 0, 0, 0, usage.topUp()));
        return new UsageRecord(
                EntryFormat.bucketKey(bucket.hour(), account),
                bucket.revision(),
                Micros.toInstant(bucket.hour()),
                account.isPoolAccount() ? "lease" : "busy",
                account.pool(),
                account.queue(),
                account.user(),
                account.labels(),
                BigDecimal.valueOf(time, 6),
                BigDecimal.valueOf(usage.overhead(), 6),
                BigDecimal.valueOf(usage.topUp(), 6),
                account.pricePerHour(),
                currency,
                Bill.of(usageByPrice).total(),
                account.shape(),
                usage.unscheduled() == 0 ? null : BigDecimal.valueOf(usage.unscheduled(), 6),
                usage.reserved() == 0 ? null : BigDecimal.valueOf(usage.reserved(), 6));
    }
}
