package org.oshmem.runtime.mca;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.oshmem.mca.McaException;

/** Reads parameter and tune files, in both of Open MPI's syntaxes: {@code name = value} and {@code --mca name value}. */
final class ParamFile {
    static final int MAX_BYTES = 1 << 20;

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_.-]+");
    private static final Pattern LINE_END = Pattern.compile("\r\n|\r|\n");

    /** How oshmem tune starts a file. It may follow a line that lacks its end, but is not commented out again. */
    private static final Pattern TUNE_HEADING =
            Pattern.compile("(?<![#/]\\s{0,8})#\\s+Written\\s+by\\s+oshmem\\s+tune");

    /** How the heading ends, except in releases that let any runs be joined. Their joined files must still open. */
    private static final Pattern CHECKED_HEADING =
            Pattern.compile("keep\\s+this\\s+line", Pattern.UNICODE_CHARACTER_CLASS);

    private final Path path;
    private final Setting.Origin origin;
    private final Map<String, Setting> settings = new LinkedHashMap<>();

    /** The settings that follow each heading of oshmem tune, by the heading's place. */
    private final SequencedMap<String, Map<String, Setting>> runs = new LinkedHashMap<>();

    private boolean refusesConflicts;
    private @Nullable String conflict;
    private int lineNumber;
    private int openCommentLine;

    private ParamFile(Path path, Setting.Origin origin) {
        this.path = path;
        this.origin = origin;
    }

    /** Reads a file. It is refused if it has a {@link #conflict} and a {@link #CHECKED_HEADING}. */
    static ParamFile of(Path path, Setting.Origin origin) {
        ParamFile file = new ParamFile(path, origin);
        for (String line : LINE_END.split(file.text(), -1)) {
            file.lineNumber++;
            file.parse(file.words(line));
            if (file.openCommentLine == 0 && TUNE_HEADING.matcher(line).find()) {
                file.runs.put(path + ":" + file.lineNumber, new LinkedHashMap<>());
                file.refusesConflicts |= CHECKED_HEADING.matcher(line).find();
            }
        }
        if (file.openCommentLine != 0) {
            file.lineNumber = file.openCommentLine;
            throw file.error("the comment that starts here has no */");
        }
        if (file.conflict == null) {
            file.conflict = TuneRun.conflictAmong(file.tuneRuns()).orElse(null);
        }
        if (file.conflict != null && file.refusesConflicts) {
            throw new McaException(file.conflict);
        }
        return file;
    }

    /** Says how runs of oshmem tune that were joined in this file change each other's meaning. */
    Optional<String> conflict() {
        return Optional.ofNullable(conflict);
    }

    /** Of two with one name the last counts, unless they are rules. */
    List<Setting> settings() {
        return List.copyOf(settings.values());
    }

    List<TuneRun> tuneRuns() {
        List<TuneRun> all = new ArrayList<>();
        for (Map.Entry<String, Map<String, Setting>> run : runs.entrySet()) {
            all.add(new TuneRun(run.getKey(), List.copyOf(run.getValue().values())));
        }
        return all;
    }

    private String text() {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(path)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw new McaException(path + ": there is no such parameter file.", e);
        } catch (IOException e) {
            throw new McaException(path + ": cannot read this parameter file: " + e, e);
        }
        if (bytes.length > MAX_BYTES) {
            throw new McaException(path + ": a parameter file may hold at most 1 MiB.");
        }
        boolean utf16 = bytes.length >= 2 && ((bytes[0] == -1 && bytes[1] == -2) || (bytes[0] == -2 && bytes[1] == -1));
        // Editors add byte-order marks, and text pasted from a page has no-break spaces.
        return new String(bytes, utf16 ? StandardCharsets.UTF_16 : UTF_8)
                .replace("\uFEFF", "")
                .replace('\u00A0', ' ');
    }

    /** A run of characters between blanks, with the blanks before it. */
    private record Word(String gap, String text) {}

    /** Splits a line at blanks outside quotes, and drops comments. A comment starts where a word could. */
    private List<Word> words(String line) {
        List<Word> words = new ArrayList<>();
        int at = 0;
        while (at < line.length()) {
            if (openCommentLine != 0) {
                int end = line.indexOf("*/", at);
                if (end < 0) {
                    break;
                }
                openCommentLine = 0;
                at = end + 2;
            }
            int gap = at;
            while (at < line.length() && Character.isWhitespace(line.charAt(at))) {
                at++;
            }
            if (at == line.length() || line.startsWith("#", at) || line.startsWith("//", at)) {
                break;
            }
            if (line.startsWith("/*", at)) {
                openCommentLine = lineNumber;
                at += 2;
                continue;
            }
            int end = endOfWord(line, at);
            words.add(new Word(line.substring(gap, at), line.substring(at, end)));
            at = end;
        }
        return words;
    }

    private int endOfWord(String line, int start) {
        int at = start;
        while (at < line.length() && !Character.isWhitespace(line.charAt(at))) {
            char c = line.charAt(at);
            if (isQuote(c) && (at == start || line.charAt(at - 1) == '=')) {
                at = line.indexOf(c, at + 1);
                if (at < 0) {
                    throw error("a " + c + " is not closed");
                }
            }
            at++;
        }
        return at;
    }

    private void parse(List<Word> words) {
        if (words.isEmpty()) {
            return;
        }
        if (words.getFirst().text().startsWith("-")) {
            parseOptions(words.stream().map(Word::text).toList());
            return;
        }
        String line = words.stream().map(word -> word.gap() + word.text()).collect(joining());
        int equals = line.indexOf('=');
        if (equals < 0) {
            throw error("expected \"name = value\" or \"--mca name value\", not " + Spelling.quote(line.strip()));
        }
        add(line.substring(0, equals).strip(), line.substring(equals + 1).strip());
    }

    private void parseOptions(List<String> words) {
        for (int at = 0; at < words.size(); ) {
            String option = words.get(at);
            if (option.equals(Setting.EXPORT) || option.equals("--x")) {
                addExport(at + 1 < words.size() ? words.get(at + 1) : "");
                at += 2;
                continue;
            }
            if (!option.equalsIgnoreCase("--mca") && !option.equalsIgnoreCase("-mca")) {
                throw error("expected --mca or -x, not " + Spelling.quote(option));
            }
            if (at + 2 >= words.size()) {
                throw error(option + " needs a name and a value");
            }
            add(words.get(at + 1), words.get(at + 2));
            at += 3;
        }
    }

    private void addExport(String word) {
        String[] parts = unquoted(word).split("=", 2);
        if (parts[0].isEmpty() || parts[0].startsWith("-")) {
            throw error("-x needs a variable, as in -x NAME=VALUE");
        }
        String text = parts.length == 1 ? parts[0] : parts[0] + "=" + unquoted(parts[1]);
        put("-x " + parts[0], new Setting(Setting.EXPORT, text, origin, path + ":" + lineNumber));
    }

    private static String unquoted(String value) {
        boolean quoted = value.length() >= 2 && isQuote(value.charAt(0)) && value.endsWith(value.substring(0, 1));
        return quoted ? value.substring(1, value.length() - 1) : value;
    }

    private void add(String name, String value) {
        if (!NAME.matcher(name).matches()) {
            throw error(Spelling.quote(name) + " is not a parameter name");
        }
        Setting setting = new Setting(Spelling.canonical(name), unquoted(value), origin, path + ":" + lineNumber);
        put(setting.name().equals(Rule.PARAMETER) ? "rule " + settings.size() : setting.name(), setting);
    }

    private void put(String key, Setting setting) {
        Setting replaced = settings.put(key, setting);
        if (runs.isEmpty()) {
            return;
        }
        // A later line of the same part overrides, as in any file. One of another part was not meant to.
        boolean isNewInRun = runs.lastEntry().getValue().put(key, setting) == null;
        if (conflict == null
                && runs.size() > 1
                && isNewInRun
                && replaced != null
                && !replaced.text().equals(setting.text())) {
            conflict = "%s = %s in %s contradicts %s in %s, so these files of oshmem tune should not be joined."
                    .formatted(
                            setting.name(),
                            Spelling.quote(setting.text()),
                            setting.source(),
                            Spelling.quote(replaced.text()),
                            replaced.source());
        }
    }

    private static boolean isQuote(char c) {
        return c == '"' || c == '\'';
    }

    private McaException error(String problem) {
        return new McaException(path + ":" + lineNumber + ": " + problem + ".");
    }
}
