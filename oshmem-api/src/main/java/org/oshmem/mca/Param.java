package org.oshmem.mca;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The declaration of one of a component's parameters: its name, type, default value and help text. The component lists
 * it in {@link Component#parameters}, and reads its value with {@link Settings#get}.
 *
 * {@snippet :
 * static final Param<Integer> RADIX = Param.integer("radix", 4)
 *         .range(2, 64)
 *         .sameOnAllPes()
 *         .help("Children of each node of the tree.");
 * }
 *
 * <p>The name leaves out the framework and the component: in the {@code scoll} component {@code tree}, users set this
 * one as {@code scoll_tree_radix}. It may contain only {@code a-z}, {@code 0-9} and {@code _}, or the factory method
 * throws {@link IllegalArgumentException}.
 *
 * <p>A declaration is immutable. Methods such as {@link #range} return a changed copy.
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

    /**
     * Declares a switch. Users write true, yes, on, enabled or a number other than 0, or the opposites of those, in
     * upper or lower case.
     */
    public static Param<Boolean> bool(String name, boolean defaultValue) {
        return of(name, "bool", defaultValue, Values::bool);
    }

    /**
     * Declares a whole number. Users write it in decimal, or in hexadecimal after {@code 0x}, with an optional k, m or
     * g for powers of 1024.
     */
    public static Param<Integer> integer(String name, int defaultValue) {
        return of(name, "int", defaultValue, Values::integer);
    }

    /** Declares a number of bytes, which users write as {@code 4096}, {@code 64k} or {@code 1.5GiB}, for example. */
    public static Param<Long> size(String name, long defaultValue) {
        return of(name, "size", defaultValue, Values::size);
    }

    /** Declares a parameter that takes any text. */
    public static Param<String> string(String name, String defaultValue) {
        return of(name, "string", defaultValue, text -> text);
    }

    /**
     * Declares a choice among names. Users write a name, in upper or lower case, or its index in the list. Either way,
     * the value is the name as it is listed.
     *
     * @throws IllegalArgumentException if the default is not one of the choices
     */
    public static Param<String> choice(String name, String defaultValue, List<String> choices) {
        List<String> names = List.copyOf(choices);
        if (!names.contains(defaultValue)) {
            throw new IllegalArgumentException("the default of " + name + " is not one of " + names);
        }
        return of(name, Values.listing(names), defaultValue, text -> Values.choice(text, names));
    }

    /**
     * Declares the usual {@code priority} parameter, whose value a component passes to {@link Offer#of}. Users can set
     * it to -1 to turn the component off, and it must be the same on all PEs.
     *
     * @param defaultValue from -1 to 100
     */
    public static Param<Integer> priority(int defaultValue) {
        return integer("priority", defaultValue)
                .range(-1, 100)
                .level(Level.TUNER_BASIC)
                .sameOnAllPes()
                .help("Priority of this component, up to 100. The highest wins; -1 turns it off.");
    }

    /**
     * Returns a copy that refuses values outside {@code min} to {@code max}, both included.
     *
     * @throws IllegalArgumentException if the parameter is not a number, or its default is outside the range
     */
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

    /**
     * Returns a copy whose value is compared between the PEs at start-up, which fails if they differ. Use it for
     * anything that affects how PEs communicate with each other.
     */
    public Param<T> sameOnAllPes() {
        return new Param<>(name, type, defaultValue, parser, level, help, true, synonyms);
    }

    /**
     * Returns a copy that users may also set by another name.
     *
     * @param fullName the whole name, to which no framework or component is prefixed
     */
    public Param<T> synonym(String fullName) {
        List<String> more =
                Stream.concat(synonyms.stream(), Stream.of(fullName)).toList();
        return new Param<>(name, type, defaultValue, parser, level, help, sameOnAllPes, more);
    }

    /** Returns the other names that {@link #synonym} has added. */
    public List<String> synonyms() {
        return synonyms;
    }

    /** Returns a copy with another level. The default is {@link Level#TUNER_DETAIL}. */
    public Param<T> level(Level newLevel) {
        return new Param<>(name, type, defaultValue, parser, newLevel, help, sameOnAllPes, synonyms);
    }

    /** Returns who the parameter is meant for. */
    public Level level() {
        return level;
    }

    /** Returns a copy with this help text, which {@code oshmem info} shows. */
    public Param<T> help(String text) {
        return new Param<>(name, type, defaultValue, parser, level, text, sameOnAllPes, synonyms);
    }

    /** Returns the help text, which may be empty. */
    public String help() {
        return help;
    }

    /** Returns the name, without the framework and the component. */
    public String name() {
        return name;
    }

    /** Returns the name of the type, as {@code oshmem info} shows it. */
    public String type() {
        return type;
    }

    /** Returns the value that the parameter has if nobody sets it. */
    public T defaultValue() {
        return defaultValue;
    }

    /** Returns whether the value must be the same on all PEs. */
    public boolean isSameOnAllPes() {
        return sameOnAllPes;
    }

    /**
     * Converts what a user wrote to a value. White space around the text is ignored.
     *
     * @throws IllegalArgumentException if the text is not a valid value. The message is the rest of a sentence that
     *     starts with the text, such as "is not a whole number".
     */
    public T parse(String text) {
        return parser.apply(text.strip());
    }
}
