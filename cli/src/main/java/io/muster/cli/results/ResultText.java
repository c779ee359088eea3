package io.muster.cli.results;

import static java.util.stream.Collectors.joining;

import io.muster.api.document.Fields;
import io.muster.api.report.Measures;
import io.muster.api.report.PolicyResult;
import io.muster.cli.console.Units;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Formats the figures of one simulated result, each with its confidence interval if it has one. */
public record ResultText(PolicyResult result) {
    /** Returns the flags with which {@code up} or {@code simulate} runs this result's settings. */
    public String flags() {
        return "--policy " + result.policy()
                + result.settings().entrySet().stream()
                        .map(setting -> " " + Fields.flagOf(setting.getKey()) + " " + setting.getValue())
                        .collect(joining());
    }

    /** Returns the settings that vary in any of the rows. Each gets a column, though some policies lack it. */
    public static List<String> variedSettingsOf(List<PolicyResult> rows) {
        return rows.stream()
                .flatMap(row -> row.settings().keySet().stream())
                .distinct()
                .toList();
    }

    public static List<String> headings(List<String> settings) {
        return Stream.of(
                        Stream.of("policy"),
                        settings.stream()
                                .map(name ->
                                        Fields.flagOf(name).replace('-', ' ').strip()),
                        Stream.of(
                                "mean wait",
                                "mean response",
                                "lease time",
                                "cost",
                                "response gain",
                                "lease gain",
                                "CPE"),
                        showsMonotony(settings) ? Stream.of("monotony") : Stream.<String>empty())
                .flatMap(part -> part)
                .toList();
    }

    public List<String> cells(List<String> settings) {
        Measures measures = result.measures();
        Stream<String> figures = Stream.of(
                Units.seconds(measures.meanWaitSeconds()),
                response(),
                Units.seconds(measures.leaseSeconds()) + confidenceSuffix(PolicyResult.Confidence::leaseSeconds),
                Units.money(measures.cost()) + confidenceSuffix(PolicyResult.Confidence::cost),
                Units.percent(result.responseGainPercent()),
                Units.percent(result.leaseGainPercent()),
                cpe());
        return Stream.of(
                        Stream.of(result.policy()),
                        settings.stream().map(name -> result.settings().getOrDefault(name, "-")),
                        figures,
                        showsMonotony(settings) ? Stream.of(monotony()) : Stream.<String>empty())
                .flatMap(part -> part)
                .toList();
    }

    private static boolean showsMonotony(List<String> variedSettings) {
        return variedSettings.contains("timeSlice");
    }

    private String monotony() {
        Double monotony = result.measures().monotony();
        return monotony == null ? "-" : String.format(Locale.ROOT, "%.3f", monotony);
    }

    public String response() {
        return Units.seconds(result.measures().meanResponseSeconds())
                + confidenceSuffix(PolicyResult.Confidence::meanResponseSeconds);
    }

    public String cpe() {
        return Units.percent(result.cpe()) + confidenceSuffix(PolicyResult.Confidence::cpe);
    }

    private String confidenceSuffix(ToDoubleFunction<PolicyResult.Confidence> figure) {
        double half = result.confidence95() == null ? 0 : figure.applyAsDouble(result.confidence95());
        return half == 0
                ? ""
                : " \u00b1" + Units.grouped(BigDecimal.valueOf(half).round(new MathContext(2)));
    }
}
