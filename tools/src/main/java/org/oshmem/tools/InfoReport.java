package org.oshmem.tools;

import java.io.PrintStream;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.mca.Component;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.runtime.mca.Framework;
import org.oshmem.runtime.mca.ImaginedTeam;
import org.oshmem.runtime.mca.Parameter;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.mca.Setting;
import org.oshmem.spi.TransferComponent;

/** The text of {@code oshmem info}, for people or in Open MPI's parsable form. */
final class InfoReport {
    private static final int HELP_WIDTH = 96;
    private static final Pattern ENUMERATOR = Pattern.compile("(\\S+) \\((\\d+)\\)");

    private final Registry registry;
    private final PrintStream out;
    private final boolean parsable;

    InfoReport(Registry registry, PrintStream out, boolean parsable) {
        this.registry = registry;
        this.out = out;
        this.parsable = parsable;
    }

    void components(String version) {
        out.println(parsable ? "oshmem:version:full:" + version : "OSHMEM for Java " + version + "\n\nComponents");
        for (Framework<?> framework : Framework.ALL) {
            List<String> names =
                    registry.components(framework).stream().map(Component::name).toList();
            if (parsable) {
                names.forEach(name ->
                        out.println("mca:" + framework.name() + ":" + name + ":version:\"component:" + version + '"'));
            } else {
                out.printf("  %-10s %s%n", framework.name(), String.join(", ", names));
            }
        }
    }

    void algorithms(int nPes, int hosts) {
        ImaginedTeam team = new ImaginedTeam(
                nPes,
                hostsBehindWrappers(nPes, hosts),
                hosts,
                Math.max(1, registry.base().get(BaseParams.PRETEND_NUMA_NODES)),
                Math.max(1, registry.base().get(BaseParams.PRETEND_RACKS)));
        for (MemorySpace space : List.of(MemorySpace.HOST, MemorySpace.DEVICE)) {
            AlgorithmListing listing =
                    new AlgorithmListing(new Selection(registry, registry.rules(), team, space), space, out);
            if (parsable) {
                listing.printParsable();
            } else {
                out.println("\nAlgorithms for " + space + " arrays, " + nPes + " PEs on "
                        + (team.hosts() > 1
                                ? team.hosts() + " hosts"
                                        + (team.hosts() == hosts ? "" : " (pretended on " + hosts + ")")
                                : space == MemorySpace.HOST ? "one host" : "one host and one GPU"));
                listing.printReadable();
            }
        }
    }

    /** Real and pretended hosts are both dealt round-robin, so together they are as many as their least common multiple. */
    private int hostsBehindWrappers(int nPes, int hosts) {
        BigInteger all = BigInteger.valueOf(hosts);
        for (Registry.Answer<Integer> answer : registry.query(
                Framework.SPML, (component, settings) -> Offer.of(0, () -> component.pretendedHosts(nPes, settings)))) {
            if (!answer.offer().isDeclined()) {
                BigInteger pretended = BigInteger.valueOf(answer.offer().take());
                all = all.multiply(pretended).divide(all.gcd(pretended));
            }
        }
        return all.min(BigInteger.valueOf(nPes)).intValueExact();
    }

    /** Finding the paths starts the network's library, which can take a second, so it is done only if {@code isWanted}. */
    void paths(int nPes, boolean isWanted) {
        if (!parsable) {
            out.println("\nPaths between hosts like this one" + (isWanted ? "" : "\n  shown with --hosts 2, or --all"));
        }
        if (!isWanted) {
            return;
        }
        for (Registry.Answer<Map<String, String>> answer : registry.query(
                Framework.SPML, (component, settings) -> Offer.of(0, () -> component.paths(nPes, settings)))) {
            try {
                if (!answer.offer().isDeclined()) {
                    answer.offer().take().forEach((operations, path) -> path(answer.component(), operations, path));
                }
            } catch (ShmemException e) {
                path(answer.component(), "none", oneLine(String.valueOf(e.getMessage())));
            }
        }
    }

    private void path(String component, String operations, String path) {
        out.println(
                parsable
                        ? "path:" + component + ":" + operations + ":\"" + path + '"'
                        : "  %-6s %-24s %s".formatted(component, operations, path));
    }

    /** The hardware has the last word, so this can only give the order in which they are tried. */
    void transfers() {
        if (!parsable) {
            out.println(
                    "\nTransfers, for kernels whose peers are not mapped; the first that passes its self-test is taken");
        }
        for (Registry.Answer<?> answer : registry.query(Framework.TRANSFER, TransferComponent::query)) {
            if (!answer.offer().isDeclined()) {
                out.println(
                        parsable
                                ? "transfer:" + answer.component()
                                : "  " + answer.component() + " ("
                                        + answer.offer().priority() + ")");
            } else if (!parsable) {
                out.println("  declined by " + answer);
            }
        }
    }

    void parameters(List<Parameter> parameters, int level) {
        List<Parameter> shown = parameters.stream()
                .filter(p -> p.declaration().level().number() <= level)
                .toList();
        shown.forEach(parsable ? this::parsableParameter : this::readableParameter);
        if (!parsable && shown.size() < parameters.size()) {
            out.println("\n" + (parameters.size() - shown.size()) + " more above level " + level + ".");
        }
    }

    private void parsableParameter(Parameter parameter) {
        String prefix =
                "mca:" + parameter.framework() + ":" + parameter.component() + ":param:" + parameter.name() + ":";
        String value = oneLine(parameter.value().toString());
        out.println(prefix + "value:" + (value.contains(":") ? '"' + value + '"' : value));
        out.println(prefix + "source:" + parsableSource(parameter.setting()));
        out.println(prefix + "status:read-only");
        out.println(prefix + "level:" + parameter.declaration().level().number());
        out.println(prefix + "help:" + oneLine(parameter.declaration().help()));
        out.println(prefix + "deprecated:no");
        parameter.declaration().synonyms().forEach(synonym -> out.println(prefix + "synonym:name:" + synonym));
        Matcher enumerators = ENUMERATOR.matcher(parameter.declaration().type());
        while (enumerators.find()) {
            out.println(prefix + "enumerator:value:" + enumerators.group(2) + ":" + enumerators.group(1));
        }
        out.println(prefix + "type:" + parameter.declaration().type());
    }

    private static String oneLine(String text) {
        return text.replaceAll("\\R", " ");
    }

    private static String parsableSource(@Nullable Setting setting) {
        if (setting == null) {
            return "default";
        }
        return switch (setting.origin()) {
            case COMMAND_LINE -> "command line";
            case ENVIRONMENT -> "environment";
            case SYSTEM_PROPERTY -> "system property";
            case OVERRIDE_FILE, TUNE_FILE, MPIRUNS_FILE, STANDING_FILE -> "file (" + oneLine(setting.source()) + ")";
        };
    }

    private void readableParameter(Parameter parameter) {
        Param<?> declaration = parameter.declaration();
        Object value = parameter.value();
        String shown = value instanceof Long bytes && bytes == Long.MAX_VALUE
                ? "no limit"
                : value instanceof String ? "\"" + value + '"' : value.toString();
        out.printf(
                "%n%s = %s%n    %s; %s; level %d%n",
                parameter.name(),
                shown,
                parameter.setting() == null ? "default" : "set in " + parameter.source(),
                declaration.type(),
                declaration.level().number());
        declaration.synonyms().forEach(synonym -> out.println("    also named " + synonym));
        Matcher lines =
                Pattern.compile("\\S.{0," + HELP_WIDTH + "}(?=\\s|$)|\\S+").matcher(declaration.help());
        while (lines.find()) {
            out.println("    " + lines.group());
        }
    }
}
