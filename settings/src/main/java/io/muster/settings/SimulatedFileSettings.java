package io.muster.settings;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Quantities;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;

/**
 * How a pool's workers fetch files in {@code muster simulate}.
 *
 * @param fetchRate in bytes a second, for each worker
 * @param cacheSize in bytes, for each worker
 */
public record SimulatedFileSettings(long fetchRate, long cacheSize) {
    public static final SimulatedFileSettings DEFAULT =
            new SimulatedFileSettings(100 * Quantities.MEBIBYTE, 2048 * Quantities.MEBIBYTE);

    public SimulatedFileSettings {
        check(fetchRate > 0, "fetchRate", "must be above 0; it is the bytes fetched in a second, such as 100MiB");
    }

    static SimulatedFileSettings read(Fields fields) {
        return fields.build(() -> new SimulatedFileSettings(
                fields.get("fetchRate", Scalars::bytes).orElse(DEFAULT.fetchRate),
                fields.get("cacheSize", Scalars::bytes).orElse(DEFAULT.cacheSize)));
    }
}
