package io.muster.api;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes amounts of CPU and memory, in Kubernetes' units or as people type them. */
public final class Quantities {
    public static final long MEBIBYTE = 1L << 20;

    private static final long MAX_MILLI_CPUS = 1_000_000_000;
    private static final long MAX_BYTES = 1L << 48;
    private static final String NUMBER = "((?:\\d{1,18}(?:\\.\\d{0,9})?|\\.\\d{1,9})(?:e\\d{1,2})?)";
    private static final Pattern CPUS = Pattern.compile(NUMBER + "\\s*(m?)");
    private static final Pattern MEMORY = Pattern.compile("(?i)" + NUMBER + "\\s*(?:([kmgtp])(i?))?b?");
    private static final String PREFIXES = "KMGTP";

    private Quantities() {}

    /** Parses a number of CPUs, such as {@code 8}, {@code 0.5} or {@code 500m}, into thousandths of a CPU. */
    public static long parseCpus(String text) {
        return parseCpus(text, MAX_MILLI_CPUS, "1,000,000 CPUs");
    }

    /** Reads a number that {@link #toCpus} gave. It may be a whole machine's, so the limit on a request does not apply. */
    public static long parseFormattedCpus(String text) {
        return parseCpus(text, Long.MAX_VALUE, "a 64-bit count");
    }

    private static long parseCpus(String text, long limit, String limitText) {
        Matcher cpus = CPUS.matcher(DecimalComma.toPoint(text.strip()));
        if (!cpus.matches()) {
            throw new InvalidInputException(
                    Text.quote(text) + " is not a number of CPUs; write it like 8, 0.5 or 500m");
        }
        BigDecimal thousandths =
                new BigDecimal(cpus.group(1)).movePointRight(cpus.group(2).isEmpty() ? 3 : 0);
        return roundUp(thousandths, limit, text, limitText);
    }

    /** Parses an amount of memory into bytes. As in Kubernetes, {@code G} is a power of 1000 and {@code Gi} of 1024. */
    public static long parseMemory(String text) {
        long bytes = parseMemory(text, MAX_BYTES, "256Ti");
        if (bytes > 0 && bytes < 1_000_000) {
            // Slurm reads a bare number as megabytes, and SkyPilot as gigabytes.
            throw new InvalidInputException(Text.quote(text) + " is only " + Text.count(bytes, "byte")
                    + "; ask for at least 1M, with a unit such as Mi or Gi");
        }
        return bytes;
    }

    /** Parses the size of some files. It is written like an amount of memory, but may be only a few bytes. */
    public static long parseSize(String text) {
        if (!MEMORY.matcher(DecimalComma.toPoint(text.strip())).matches()) {
            throw new InvalidInputException(Text.quote(text) + " is not a size; write it like 512MiB or 1.5GB");
        }
        return parseMemory(text, MAX_BYTES, "256Ti");
    }

    /** Reads what {@link #formatMemory} wrote. It may be a whole machine's, so the limits on a request do not apply. */
    public static long parseFormattedMemory(String text) {
        return parseMemory(text, Long.MAX_VALUE, "a 64-bit count");
    }

    private static long parseMemory(String text, long limit, String limitText) {
        Matcher memory = MEMORY.matcher(DecimalComma.toPoint(text.strip()));
        if (!memory.matches()) {
            throw new InvalidInputException(
                    Text.quote(text) + " is not an amount of memory; write it like 512Mi, 32Gi or 16GB");
        }
        String prefix = memory.group(2);
        int power = prefix == null ? 0 : 1 + PREFIXES.indexOf(prefix.toUpperCase(Locale.ROOT));
        BigDecimal unit =
                BigDecimal.valueOf("".equals(memory.group(3)) ? 1000 : 1024).pow(power);
        return roundUp(new BigDecimal(memory.group(1)).multiply(unit), limit, text, limitText);
    }

    public static BigDecimal toCpus(long milliCpus) {
        return new BigDecimal(
                BigDecimal.valueOf(milliCpus, 3).stripTrailingZeros().toPlainString());
    }

    /** Writes the exact amount, with the largest of Kubernetes' units that divides it. */
    public static String formatMemory(long bytes) {
        for (int power = PREFIXES.length(); power >= 2 && bytes > 0; power--) {
            long binary = 1L << (10 * power);
            long decimal = Math.round(Math.pow(1000, power));
            if (bytes % binary == 0 || bytes % decimal == 0) {
                char prefix = PREFIXES.charAt(power - 1);
                return bytes % binary == 0 ? bytes / binary + "" + prefix + "i" : bytes / decimal + "" + prefix;
            }
        }
        return Long.toString(bytes);
    }

    /** Writes an amount for people: exactly if that is short, and otherwise rounded down to a tenth of its unit. */
    public static String describeMemory(long bytes) {
        String exact = formatMemory(bytes);
        if (exact.matches("\\d{1,3}(\\D+)?")) {
            return exact;
        }
        int power = Math.min(PREFIXES.length(), (63 - Long.numberOfLeadingZeros(Math.max(1024, bytes))) / 10);
        return BigDecimal.valueOf(bytes)
                        .divide(BigDecimal.valueOf(1L << (10 * power)), 1, RoundingMode.DOWN)
                        .stripTrailingZeros()
                        .toPlainString()
                + PREFIXES.charAt(power - 1) + "i";
    }

    public static String describeCpus(long milliCpus) {
        return toCpus(milliCpus).toPlainString() + (milliCpus == 1000 ? " CPU" : " CPUs");
    }

    private static long roundUp(BigDecimal amount, long limit, String text, String limitText) {
        if (amount.compareTo(BigDecimal.valueOf(limit)) > 0) {
            throw new InvalidInputException(Text.quote(text) + " is past the limit of " + limitText);
        }
        return amount.setScale(0, RoundingMode.UP).longValueExact();
    }
}
