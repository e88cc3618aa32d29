package org.oshmem.runtime.mca;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.oshmem.mca.Param;
import org.oshmem.runtime.mca.Setting.Origin;

/** Gathers settings from every place where they can be given. */
public final class Sources {
    /** The system property that names the folder of the site's files. */
    public static final String SYSCONFDIR = "oshmem.sysconfdir";

    /** The prefix of the system properties in which the {@code oshmem} command passes on {@code --mca}. */
    public static final String COMMAND_LINE = "oshmem.commandLine.";

    /** The prefix of the numbered system properties in which it passes on {@code --tune}. */
    public static final String TUNE_FILE = "oshmem.tuneFile.";

    private static final String PROPERTY = "oshmem.mca.";
    private static final String VARIABLE = "OMPI_MCA_";

    /** A decimal number, and perhaps a multiplier. The specification ignores whatever follows that. */
    private static final String SPECIFIED_SIZE =
            "(?s)\\+?((?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:e[+-]?[0-9]{1,9})?) *(?:([kmgt]).*)?";

    private final Map<String, String> environment;
    private final Map<String, String> properties;
    private final Consumer<String> warnings;
    private final List<Setting> settings = new ArrayList<>();

    private Sources(Map<String, String> environment, Map<String, String> properties, Consumer<String> warnings) {
        this.warnings = warnings;
        this.environment = environment;
        this.properties = properties;
    }

    /** The given settings and every one of this process, strongest first. */
    static List<Setting> ofThisProcess(List<Setting> given, Consumer<String> warnings) {
        Map<String, String> properties = new HashMap<>();
        for (String name : System.getProperties().stringPropertyNames()) {
            properties.put(name, System.getProperty(name, ""));
        }
        return gather(given, System.getenv(), properties, warnings);
    }

    static List<Setting> gather(
            List<Setting> given,
            Map<String, String> environment,
            Map<String, String> properties,
            Consumer<String> warnings) {
        Sources sources = new Sources(new TreeMap<>(environment), new TreeMap<>(properties), warnings);
        sources.settings.addAll(given);
        sources.readPrefixed(sources.properties, COMMAND_LINE, Origin.COMMAND_LINE);
        sources.readPrefixed(sources.environment, VARIABLE, Origin.ENVIRONMENT);
        sources.readSpecificationVariables();
        sources.readPrefixed(sources.properties, PROPERTY, Origin.SYSTEM_PROPERTY);
        sources.readTuneFiles();
        sources.readMpirunsFiles();
        sources.readStandingFiles();
        sources.settings.sort(Comparator.comparing(Setting::origin));
        return List.copyOf(sources.settings);
    }

    private void readPrefixed(Map<String, String> values, String prefix, Origin origin) {
        for (Map.Entry<String, String> entry : values.entrySet()) {
            String key = entry.getKey();
            if (key.startsWith(prefix)) {
                String source = switch (origin) {
                    case COMMAND_LINE -> "the command line";
                    case ENVIRONMENT -> "environment variable " + key;
                    default -> "system property " + key;
                };
                settings.add(new Setting(
                        Spelling.canonical(key.substring(prefix.length())), entry.getValue(), origin, source));
            }
        }
    }

    private void readSpecificationVariables() {
        for (Param<Boolean> flag : List.of(BaseParams.VERSION, BaseParams.INFO, BaseParams.DEBUG)) {
            for (String prefix : List.of("SHMEM_", "SMA_")) {
                String variable = prefix + flag.name().toUpperCase(Locale.ROOT);
                // The specification turns these on whatever their value is.
                if (environment.containsKey(variable)) {
                    settings.add(new Setting(
                            "shmem_base_" + flag.name(),
                            "true",
                            Origin.ENVIRONMENT,
                            "environment variable " + variable));
                }
            }
        }
        for (String variable : List.of("SHMEM_SYMMETRIC_SIZE", "SMA_SYMMETRIC_SIZE")) {
            String value = environment.get(variable);
            if (value != null) {
                settings.add(new Setting(
                        "shmem_base_" + BaseParams.SYMMETRIC_SIZE.name(),
                        inBytes(value.strip()),
                        Origin.ENVIRONMENT,
                        "environment variable " + variable));
                return;
            }
        }
    }

    /**
     * Reads a size by the specification's rules, which allow more than those of parameters: {@code 1e6}, {@code 020m}
     * and {@code 20kk}. Any other text is returned as it is, for the parameter to read or refuse.
     */
    private static String inBytes(String size) {
        Matcher match = Pattern.compile(SPECIFIED_SIZE).matcher(size.toLowerCase(Locale.ROOT));
        if (!match.matches()) {
            return size;
        }
        int shift = match.group(2) == null ? 0 : 10 * ("kmgt".indexOf(match.group(2)) + 1);
        BigDecimal bytes = new BigDecimal(match.group(1)).multiply(BigDecimal.valueOf(1L << shift));
        // Bound it before rounding, which would write out all the digits of an extreme exponent.
        return bytes.signum() == 0
                ? "0"
                : bytes.max(BigDecimal.ONE)
                        .min(BigDecimal.valueOf(Long.MAX_VALUE))
                        .setScale(0, RoundingMode.CEILING)
                        .toPlainString();
    }

    private void readTuneFiles() {
        List<TuneRun> runs = new ArrayList<>();
        Map<String, Setting> tuned = new LinkedHashMap<>();
        for (int i = 0; properties.containsKey(TUNE_FILE + i); i++) {
            ParamFile file = read(Path.of(properties.get(TUNE_FILE + i)), Origin.TUNE_FILE);
            if (file.conflict().isEmpty()) {
                runs.addAll(file.tuneRuns());
            }
            for (Setting setting : file.settings()) {
                if (setting.name().equals(Rule.PARAMETER) || setting.name().equals(Setting.EXPORT)) {
                    settings.add(setting);
                    continue;
                }
                Setting earlier = tuned.putIfAbsent(setting.name(), setting);
                if (earlier != null && !earlier.text().equals(setting.text())) {
                    throw setting.refused(Spelling.quote(setting.text()) + " contradicts "
                            + Spelling.quote(earlier.text()) + " in " + earlier.source());
                }
            }
        }
        settings.addAll(tuned.values());
        // No error, since the user has named each file, and in an order.
        TuneRun.conflictAmong(runs).ifPresent(warnings);
    }

    /** The value of an {@code mca_base} parameter in the sources that have been read so far. */
    private String valueOf(Param<String> param) {
        String name = "mca_base_" + param.name();
        for (Setting setting : settings) {
            if (setting.name().equals(name) || param.synonyms().contains(setting.name())) {
                return setting.text().strip();
            }
        }
        return param.defaultValue();
    }

    /** Open MPI 4 leaves it to each process to read the files of {@code --tune} and {@code -am}. */
    private void readMpirunsFiles() {
        String names = valueOf(BaseParams.TUNED_BY_MPIRUN) + ","
                + valueOf(BaseParams.AGGREGATED_BY_MPIRUN).replace(':', ',');
        String folders = valueOf(BaseParams.FORCED_FILE_PATH) + ":" + valueOf(BaseParams.FILE_PATH);
        for (String name : names.split(",", -1)) {
            if (!name.isEmpty()) {
                Stream.concat(Stream.of(folders.split(":", -1)).filter(folder -> !folder.isEmpty()), Stream.of(""))
                        .map(folder -> Path.of(folder).resolve(name))
                        .filter(Files::exists)
                        .findFirst()
                        .ifPresentOrElse(
                                file -> settings.addAll(
                                        read(file, Origin.MPIRUNS_FILE).settings()),
                                // No error, since it may be one of the files that come with Open MPI.
                                () -> warnings.accept("mpirun's parameter file " + name + " is ignored: it is not in "
                                        + Path.of("").toAbsolutePath() + " or on mca_base_param_file_path."));
            }
        }
    }

    private void readStandingFiles() {
        String home = environment.getOrDefault("HOME", properties.getOrDefault("user.home", ""));
        String site = properties.get(SYSCONFDIR);
        String files = valueOf(BaseParams.PARAM_FILES);
        if (files.isEmpty()) {
            readIfPresent(Path.of(home, ".openmpi", "mca-params.conf"), Origin.STANDING_FILE);
            if (site != null) {
                readIfPresent(Path.of(site, "openmpi-mca-params.conf"), Origin.STANDING_FILE);
            }
        } else if (!files.equalsIgnoreCase("none")) {
            for (String listed : files.split(",", -1)) {
                String file = listed.strip();
                Path path = file.startsWith("~/") ? Path.of(home, file.substring(2)) : Path.of(file);
                settings.addAll(read(path, Origin.STANDING_FILE).settings());
            }
        }
        if (site != null) {
            readIfPresent(Path.of(site, "openmpi-mca-params-override.conf"), Origin.OVERRIDE_FILE);
        }
    }

    private ParamFile read(Path path, Origin origin) {
        ParamFile file = ParamFile.of(path, origin);
        file.conflict().ifPresent(warnings);
        return file;
    }

    private void readIfPresent(Path path, Origin origin) {
        if (Files.exists(path)) {
            settings.addAll(read(path, origin).settings());
        }
    }
}
