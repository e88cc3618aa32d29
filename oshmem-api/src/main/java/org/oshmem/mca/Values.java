package org.oshmem.mca;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads parameter values. Each method consumes the whole text or refuses it. */
final class Values {
    private static final String SUFFIXES = "kmgt";
    private static final String SUFFIX = " *(?:([kmgt])(?:i?b)?|b)?";
    private static final Pattern WHOLE = Pattern.compile("([+-]?)(?:0x([0-9a-f]{1,16})|([0-9]{1,20}))" + SUFFIX);
    private static final Pattern FRACTION = Pattern.compile("([0-9]{0,20}\\.[0-9]{1,20}|[0-9]{1,20}\\.)" + SUFFIX);

    private Values() {}

    static boolean bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "on", "enabled" -> true;
            case "false", "f", "no", "n", "off", "disabled" -> false;
            default -> {
                BigInteger number = whole(text);
                if (number == null) {
                    throw new IllegalArgumentException("is not true or false");
                }
                yield number.signum() != 0;
            }
        };
    }

    static String choice(String text, List<String> names) {
        for (int i = 0; i < names.size(); i++) {
            if (names.get(i).equalsIgnoreCase(text.replace(' ', '_').replace('-', '_'))
                    || text.equals(Integer.toString(i))) {
                return names.get(i);
            }
        }
        throw new IllegalArgumentException("is not " + listing(names));
    }

    static String listing(List<String> names) {
        StringJoiner listing = new StringJoiner(", ", "one of ", "");
        for (int i = 0; i < names.size(); i++) {
            listing.add(names.get(i) + " (" + i + ")");
        }
        return listing.toString();
    }

    static int integer(String text) {
        BigInteger number = whole(text);
        if (number == null) {
            throw new IllegalArgumentException("is not a whole number");
        }
        if (number.bitLength() >= Integer.SIZE) {
            throw new IllegalArgumentException("does not fit in 32 bits");
        }
        return number.intValue();
    }

    static long size(String text) {
        Matcher fraction = FRACTION.matcher(text.toLowerCase(Locale.ROOT));
        BigInteger bytes = fraction.matches()
                ? new BigDecimal(fraction.group(1))
                        .multiply(new BigDecimal(scale(fraction.group(2))))
                        .setScale(0, RoundingMode.CEILING)
                        .toBigInteger()
                : whole(text);
        if (bytes == null || bytes.signum() < 0) {
            throw new IllegalArgumentException("is not a size such as 4096, 64k or 1.5g");
        }
        if (bytes.bitLength() >= Long.SIZE) {
            throw new IllegalArgumentException("does not fit in 63 bits");
        }
        return bytes.longValue();
    }

    private static @Nullable BigInteger whole(String text) {
        Matcher match = WHOLE.matcher(text.toLowerCase(Locale.ROOT));
        if (!match.matches()) {
            return null;
        }
        String decimal = match.group(3);
        if (decimal != null
                && decimal.startsWith("0")
                && new BigInteger(decimal).compareTo(BigInteger.valueOf(7)) > 0) {
            throw new IllegalArgumentException("has a leading zero, which Open MPI reads as octal; leave it out");
        }
        BigInteger digits = decimal != null ? new BigInteger(decimal) : new BigInteger(match.group(2), 16);
        BigInteger scaled = digits.multiply(scale(match.group(4)));
        return "-".equals(match.group(1)) ? scaled.negate() : scaled;
    }

    private static BigInteger scale(@Nullable String suffix) {
        return BigInteger.ONE.shiftLeft(suffix == null ? 0 : 10 * (SUFFIXES.indexOf(suffix) + 1));
    }
}
