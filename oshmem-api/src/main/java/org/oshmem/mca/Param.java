package org.oshmem.mca;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The declaration of a parameter: its name within its component, type, default, level and help. Immutable; each
 * refining method returns a new declaration.
 *
 * @param <T> the type of the value
 */
public final class Param<T> {
    private static final Pattern NAME = Pattern.compile("[a-z0-9_]*");

    private final String name;
    private final String type;
    private final T defaultValue;
    private final Function<String, T> parser;
    private final Level level;
    private final String help;
    private final boolean sameOnAllPes;
    private final List<String> synonyms;

    private Param(
            String name,
            String type,
            T defaultValue,
            Function<String, T> parser,
            Level level,
            String help,
            boolean sameOnAllPes,
            List<String> synonyms) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("parameter name \"" + name + "\" may hold only a-z, 0-9 and _");
        }
        this.name = name;
        this.type = type;
        this.defaultValue = requireNonNull(defaultValue);
        this.parser = parser;
        this.level = level;
        this.help = help;
        this.sameOnAllPes = sameOnAllPes;
        this.synonyms = synonyms;
    }

    private static <T> Param<T> of(String name, String type, T defaultValue, Function<String, T> parser) {
        return new Param<>(name, type, defaultValue, parser, Level.TUNER_DETAIL, "", false, List.of());
    }

    /** A switch: true, yes, on, enabled or a number other than 0, and their opposites, in any case. */
    public static Param<Boolean> bool(String name, boolean defaultValue) {
        return of(name, "bool", defaultValue, Values::bool);
    }

    /** A whole number: decimal or {@code 0x} hexadecimal, with an optional k, m or g for powers of 1024. */
    public static Param<Integer> integer(String name, int defaultValue) {
        return of(name, "int", defaultValue, Values::integer);
    }

    /** A number of bytes, such as {@code 4096}, {@code 64k} or {@code 1.5GiB}. */
    public static Param<Long> size(String name, long defaultValue) {
        return of(name, "size", defaultValue, Values::size);
    }

    /** Any text. */
    public static Param<String> string(String name, String defaultValue) {
        return of(name, "string", defaultValue, text -> text);
    }

    /** One of some names, in any case, or its place in the list, from 0. The value is the name. */
    public static Param<String> choice(String name, String defaultValue, List<String> choices) {
        List<String> names = List.copyOf(choices);
        if (!names.contains(defaultValue)) {
            throw new IllegalArgumentException("the default of " + name + " is not one of " + names);
        }
        return of(name, Values.listing(names), defaultValue, text -> Values.choice(text, names));
    }

    /** The usual {@code priority} parameter of a component. */
    public static Param<Integer> priority(int defaultValue) {
        return integer("priority", defaultValue)
                .range(-1, 100)
                .level(Level.TUNER_BASIC)
                .sameOnAllPes()
                .help("Priority of this component, up to 100. The highest wins; -1 turns it off.");
    }

    /** Refuses numbers outside {@code min} to {@code max}, both included. */
    public Param<T> range(long min, long max) {
        if (!(defaultValue instanceof Number number) || number.longValue() < min || number.longValue() > max) {
            throw new IllegalArgumentException(
                    "the default of " + name + " is not a number from " + min + " to " + max);
        }
        Function<String, T> checked = text -> {
            T value = parser.apply(text);
            long parsed = ((Number) value).longValue();
            if (parsed < min || parsed > max) {
                throw new IllegalArgumentException("is not in the range " + min + " to " + max);
            }
            return value;
        };
        return new Param<>(name, type, defaultValue, checked, level, help, sameOnAllPes, synonyms);
    }

    /** Makes start-up fail unless every PE has the same value. */
    public Param<T> sameOnAllPes() {
        return new Param<>(name, type, defaultValue, parser, level, help, true, synonyms);
    }

    /** Adds another name by which users may set it: a whole name, to which no framework or component is prefixed. */
    public Param<T> synonym(String fullName) {
        List<String> more =
                Stream.concat(synonyms.stream(), Stream.of(fullName)).toList();
        return new Param<>(name, type, defaultValue, parser, level, help, sameOnAllPes, more);
    }

    /** Its other names. */
    public List<String> synonyms() {
        return synonyms;
    }

    /** Sets who it is for; {@link Level#TUNER_DETAIL} otherwise. */
    public Param<T> level(Level newLevel) {
        return new Param<>(name, type, defaultValue, parser, newLevel, help, sameOnAllPes, synonyms);
    }

    /** Who it is for. */
    public Level level() {
        return level;
    }

    /** Sets what {@code oshmem info} says of it. */
    public Param<T> help(String text) {
        return new Param<>(name, type, defaultValue, parser, level, text, sameOnAllPes, synonyms);
    }

    /** What {@code oshmem info} says of it. */
    public String help() {
        return help;
    }

    /** The name without the framework and the component. */
    public String name() {
        return name;
    }

    /** The type's name, as {@code oshmem info} shows it. */
    public String type() {
        return type;
    }

    /** The value when nobody sets it. */
    public T defaultValue() {
        return defaultValue;
    }

    /** Whether start-up compares it across PEs. */
    public boolean isSameOnAllPes() {
        return sameOnAllPes;
    }

    /**
     * Reads a value.
     *
     * @throws IllegalArgumentException with a message that goes on from the quoted text, such as "is not a number"
     */
    public T parse(String text) {
        return parser.apply(text.strip());
    }
}
