package org.oshmem.tools.launch;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The options that the user gives the PEs' JVMs, on the command line or in the environment. The launcher's own choices
 * yield to them. Coming first on the command line is not enough for that: some options exclude each other, and those in
 * the environment come earlier still.
 */
final class UserOptions {
    /** The variables from which a JVM takes options. */
    private static final List<String> VARIABLES = List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private static final String NAMES_FILE = "@|-XX:(Flags|VMOptionsFile)=";

    /** Each may hold several options. */
    private final List<String> texts = new ArrayList<>();

    UserOptions(List<String> commandLine, Map<String, String> environment) {
        for (String option : commandLine) {
            if (!option.startsWith("-D")) {
                texts.add(option);
            }
        }
        for (String variable : VARIABLES) {
            if (environment.containsKey(variable)) {
                texts.add(environment.get(variable));
            }
        }
    }

    /** Whether an option begins with a match of that regular expression. */
    private boolean has(String start) {
        for (String text : texts) {
            if (text.matches("(?s)(.*[\\s\"'])?(" + start + ").*")) {
                return true;
            }
        }
        return false;
    }

    /** Like {@link #has}, but also true if there is a file of options, which may hold any. */
    boolean mayHave(String start) {
        return has(start) || has(NAMES_FILE);
    }
}
