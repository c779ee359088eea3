package io.muster.settings;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.math.BigDecimal;
import java.util.List;

/**
 * The machines of a simulated external pool that give wrong results.
 *
 * @param share the fraction of the machines that are liars
 * @param rate the fraction of a liar's results that are wrong
 * @param honestFirst how many right results a liar gives before it begins
 * @param collude whether all liars give the same wrong result for a job
 */
public record SimulatedLiars(double share, double rate, int honestFirst, boolean collude) {
    public static final SimulatedLiars NONE = new SimulatedLiars(0, 1, 0, false);

    public SimulatedLiars {
        check(share >= 0 && share <= 1, "share", "must be from 0 to 1");
        check(rate >= 0 && rate <= 1, "rate", "must be from 0 to 1");
        check(honestFirst >= 0, "honestFirst", "must not be negative");
    }

    static SimulatedLiars read(Fields simulated) {
        if (!simulated.has("liars")) {
            return NONE;
        }
        Fields fields = simulated.section("liars").allowOnly(List.of("share", "rate", "honestFirst", "collude"));
        double share = fields.get("share", Scalars::decimal)
                .orElseThrow(() -> fields.error("share", "is required, such as 0.1 for one machine in ten"))
                .doubleValue();
        return fields.build(() -> new SimulatedLiars(
                share,
                fields.get("rate", Scalars::decimal)
                        .map(BigDecimal::doubleValue)
                        .orElse(NONE.rate),
                fields.get("honestFirst", Scalars::integer).orElse(NONE.honestFirst),
                fields.get("collude", Scalars::flag).orElse(NONE.collude)));
    }
}
