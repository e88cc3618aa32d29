package org.oshmem.tools.bench;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.mca.Framework;
import org.oshmem.runtime.mca.Parameter;
import org.oshmem.runtime.mca.Rule;
import org.oshmem.runtime.mca.Setting;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Collective;

/** The text that {@code oshmem tune} writes. */
final class TuneFile {
    /** The outcome at one size. {@code better} is null if the default stays. */
    record Verdict(long bytes, String usual, @Nullable String better, double speedup) {}

    private static final Pattern PLAIN_VALUE = Pattern.compile("[^\"\\p{Cntrl}]*");

    private final MemorySpace space;
    private final int nPes;
    private final int hosts;
    private final StringBuilder body = new StringBuilder();
    private int rules;

    TuneFile(MemorySpace space, int nPes, int hosts) {
        this.space = space;
        this.nPes = nPes;
        this.hosts = hosts;
    }

    int rules() {
        return rules;
    }

    /**
     * Adds the rules for one collective, given verdicts in increasing order of size. A verdict's range ends about
     * half-way (on a log scale) to the next measured size, and the last one's at twice its size.
     */
    void add(Collective collective, List<Verdict> verdicts) {
        int before = rules;
        body.append('\n');
        for (int first = 0, last; first < verdicts.size(); first = last + 1) {
            Verdict verdict = verdicts.get(first);
            last = first;
            while (last + 1 < verdicts.size()
                    && Objects.equals(verdicts.get(last + 1).better(), verdict.better())) {
                last++;
            }
            if (verdict.better() != null) {
                String gains = verdicts.subList(first, last + 1).stream()
                        .map(TuneFile::gain)
                        .collect(joining(", "));
                String sizes = verdict.bytes() == 0
                        ? ""
                        : " bytes=" + start(verdicts, first) + "-" + size(end(verdicts, last));
                body.append("# %s\n%s = %s space=%s%s pes=%d hosts=%d use=%s\n"
                        .formatted(gains, Rule.PARAMETER, collective, space, sizes, nPes, hosts, verdict.better()));
                rules++;
            }
        }
        if (rules == before) {
            body.append("# ").append(collective).append(": nothing beats the default.\n");
        }
    }

    private static String gain(Verdict verdict) {
        return String.format(
                Locale.ROOT,
                "%.2f times as fast as %s%s",
                verdict.speedup(),
                verdict.usual(),
                verdict.bytes() == 0 ? "" : " at " + ByteSizes.format(verdict.bytes()));
    }

    private static long start(List<Verdict> verdicts, int at) {
        long bytes = verdicts.get(at).bytes();
        return at > 0 ? end(verdicts, at - 1) + 1 : bytes <= Double.BYTES ? 0 : bytes / 2 + 1;
    }

    private static long end(List<Verdict> verdicts, int at) {
        long bytes = verdicts.get(at).bytes();
        if (at + 1 == verdicts.size()) {
            return 2 * bytes;
        }
        return Math.max(bytes, Long.highestOneBit((long)
                Math.sqrt((double) bytes * verdicts.get(at + 1).bytes())));
    }

    private static String size(long bytes) {
        return bytes % (1 << 20) == 0 ? (bytes >> 20) + "m" : bytes % 1024 == 0 ? (bytes >> 10) + "k" : "" + bytes;
    }

    /** The whole file. It repeats the user's scoll settings, because the rules are valid only with those. */
    String text(List<Parameter> parameters) {
        StringBuilder text = new StringBuilder("# Written by oshmem tune for %d PEs on %d host%s. Give it to --tune.\n"
                .formatted(nPes, hosts, hosts == 1 ? "" : "s"));
        for (Parameter parameter : parameters) {
            Setting setting = parameter.setting();
            if (setting != null
                    && parameter.framework().equals(Framework.SCOLL.name())
                    && !parameter.name().equals(Rule.PARAMETER)) {
                text.append(
                        PLAIN_VALUE.matcher(setting.text()).matches()
                                ? parameter.name() + " = \"" + setting.text() + "\"\n"
                                : "# " + parameter.name() + " was set too, to a value that a file cannot hold.\n");
            }
        }
        return text.append(body).toString();
    }
}
