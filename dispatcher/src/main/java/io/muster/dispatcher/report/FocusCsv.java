package io.muster.dispatcher.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Json;
import io.muster.api.Micros;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.Usage;
import io.muster.policies.ledger.UsageByPrice;
import io.muster.settings.Settings;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Writes a daily cost statement in FOCUS 1.2, the FinOps billing format, with a row for each day, account and kind of
 * time.
 */
public final class FocusCsv {
    private static final String MUSTER = "Muster";

    private enum Kind {
        BUSY("held by jobs", usage -> usage.busy()),
        IDLE("ready and not held", usage -> usage.idle() - usage.reserved()),
        UNUSED_RESERVATION("reserved and not used", usage -> usage.reserved()),
        OVERHEAD("starting and stopping", usage -> usage.billedOverhead()),
        UNSCHEDULED("waiting for a machine, which costs nothing", usage -> usage.unscheduled()),
        TOP_UP("billed to reach the minimum of a lease", usage -> usage.topUp());

        private final String description;

        @SuppressWarnings("ImmutableEnumChecker") // The lambdas hold nothing.
        private final ToLongFunction<Usage> time;

        Kind(String description, ToLongFunction<Usage> time) {
            this.description = description;
            this.time = time;
        }
    }

    private record Item(Period day, Account account, Kind kind) {
        BigDecimal pricePerHour() {
            return kind == Kind.UNSCHEDULED ? BigDecimal.ZERO : account.pricePerHour();
        }
    }

    private record Row(Item item, Bill bill, Settings settings) {
        String cost() {
            return bill.total().toPlainString();
        }

        String price() {
            return item.pricePerHour().toPlainString();
        }

        String hours() {
            return BigDecimal.valueOf(bill.usage().lease())
                    .divide(BigDecimal.valueOf(Micros.HOUR), 12, RoundingMode.HALF_UP)
                    .stripTrailingZeros()
                    .toPlainString();
        }

        String description() {
            Account account = item.account();
            return "Worker time in pool " + account.pool()
                    + (account.shape() == null ? "" : " on shape " + account.shape()) + ", " + item.kind().description;
        }

        Period month() {
            return Period.of(
                    YearMonth.from(Micros.toInstant(item.day().from()).atZone(settings.timeZone())),
                    settings.timeZone());
        }
    }

    private static final Map<String, Function<Row, String>> COLUMNS = columns();

    private FocusCsv() {}

    public static String of(CostStatement statement, Settings settings) {
        Map<Item, Long> times = new LinkedHashMap<>();
        for (CostStatement.Line line : statement.lines()) {
            Stream.of(Kind.values())
                    .forEach(kind -> times.merge(
                            new Item(line.period(), line.account(), kind),
                            kind.time.applyAsLong(line.usage()),
                            Long::sum));
        }
        times.values().removeIf(time -> time == 0);
        Iterator<Bill> bills = Bill.split(
                        times.entrySet().stream().map(FocusCsv::usageByPriceOf).toList())
                .iterator();
        Stream<Row> rows = times.keySet().stream().map(item -> new Row(item, bills.next(), settings));
        return ReportCsv.table(Stream.concat(
                Stream.of(List.copyOf(COLUMNS.keySet())),
                rows.map(row ->
                        COLUMNS.values().stream().map(cell -> cell.apply(row)).toList())));
    }

    private static UsageByPrice usageByPriceOf(Map.Entry<Item, Long> time) {
        return UsageByPrice.of(time.getKey().pricePerHour(), Usage.leased(time.getValue()));
    }

    /** An empty cell is a null. Columns of our own come last, and start with {@code x_}. */
    private static Map<String, Function<Row, String>> columns() {
        Map<String, Function<Row, String>> columns = new TreeMap<>();
        Stream.of("BilledCost", "ContractedCost", "EffectiveCost", "ListCost")
                .forEach(name -> columns.put(name, Row::cost));
        Stream.of("ContractedUnitPrice", "ListUnitPrice").forEach(name -> columns.put(name, Row::price));
        Stream.of("ConsumedUnit", "PricingUnit").forEach(name -> columns.put(name, row -> "Hours"));
        Stream.of("InvoiceIssuerName", "ProviderName", "PublisherName", "ServiceName")
                .forEach(name -> columns.put(name, row -> MUSTER));
        Stream.of("BillingAccountId", "BillingAccountName")
                .forEach(name -> columns.put(name, row -> row.settings().kafka().prefix()));
        Stream.of("SubAccountId", "SubAccountName")
                .forEach(name -> columns.put(
                        name, row -> ReportCsv.text(row.item().account().queue())));
        Stream.of("ConsumedQuantity", "PricingQuantity").forEach(name -> columns.put(name, Row::hours));
        columns.put("BillingCurrency", row -> row.settings().currency());
        columns.put("BillingPeriodStart", row -> time(row.month().from()));
        columns.put("BillingPeriodEnd", row -> time(row.month().to()));
        columns.put("ChargeCategory", row -> "Usage");
        columns.put("ChargeClass", row -> "");
        columns.put("ChargeDescription", Row::description);
        columns.put("ChargeFrequency", row -> "Usage-Based");
        columns.put("ChargePeriodStart", row -> time(row.item().day().from()));
        columns.put("ChargePeriodEnd", row -> time(row.item().day().to() + Micros.SECOND - 1));
        columns.put("ServiceCategory", row -> "Compute");
        columns.put(
                "Tags",
                row -> row.item().account().labels().isEmpty()
                        ? ""
                        : ReportCsv.text(
                                new String(Json.write(row.item().account().labels()), UTF_8)));
        columns.put("x_Kind", row -> row.item().kind().name());
        columns.put("x_Pool", row -> row.item().account().pool());
        columns.put("x_User", row -> ReportCsv.text(row.item().account().user()));
        // A column that came with a later release goes after the sorted ones, so that those keep their places.
        Map<String, Function<Row, String>> all = new LinkedHashMap<>(columns);
        all.put("x_Shape", row -> ReportCsv.text(row.item().account().shape()));
        return Collections.unmodifiableMap(all);
    }

    private static String time(long micros) {
        return Micros.toInstant(micros).truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
