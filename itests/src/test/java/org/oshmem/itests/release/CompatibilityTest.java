package org.oshmem.itests.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;
import org.oshmem.runtime.mca.DeviceHeaders;
import org.oshmem.runtime.mca.Registry;

/**
 * Everything in {@code promised.txt} must stay: the public classes and members, the parameters, the command's options,
 * and the device header's calls. To add what is new, run this with {@code -Doshmem.promise=true}.
 */
@Concurrent
class CompatibilityTest {
    private static final Path RECORD = Run.CHECKOUT.resolve("itests/src/test/resources/promised.txt");
    private static final Pattern DEVICE_CALL = Pattern.compile(
            "OSHMEM_FN [^(){};=]*?(\\w+\\([^)]*\\))|^ +(OSHMEM_(?:ATOMIC|FOR_ONE_THREAD)\\([^)]*\\))",
            Pattern.MULTILINE);

    /** Plugins and programs implement these, so a new abstract method would break them. */
    private static final Pattern IMPLEMENTED = Pattern.compile(
            "(\\w*Component|Algorithm|Backing|Bootstrap|DeviceCode|Gpu.*|Monitor|Spml|Transfer|Transport|Shmem.Program|ShmemBuilder.AllGather) must .*");

    @Test
    void nothingThatWasPromisedHasGone() throws Exception {
        SortedSet<String> now = new TreeSet<>();
        addClasses(now);
        addCommand(now);
        addHeader(now);
        List<String> promised = Files.readAllLines(RECORD);
        assertThat(promised)
                .filteredOn(line -> !now.contains(line) && !line.contains(" must "))
                .as("promises that are broken")
                .isEmpty();
        if (Boolean.getBoolean("oshmem.promise")) {
            Files.write(RECORD, now);
        } else {
            assertThat(now)
                    .filteredOn(line -> IMPLEMENTED.matcher(line).matches()
                            && promised.contains(line.replaceFirst(" .*", ""))
                            && !promised.contains(line))
                    .as("new abstract methods")
                    .isEmpty();
            assertThat(now)
                    .filteredOn(line -> !promised.contains(line))
                    .as("new and not yet recorded")
                    .isEmpty();
        }
    }

    private static void addClasses(Set<String> lines) {
        for (JavaClass found : new ClassFileImporter()
                .importPaths(
                        Run.CHECKOUT.resolve("oshmem-api/target/classes"),
                        Run.CHECKOUT.resolve("plugins/testkit/target/classes"))) {
            if (found.getPackageName().matches("org\\.oshmem(\\.(device|mca|spi|testkit))?")
                    && Modifier.isPublic(found.reflect().getModifiers())) {
                Class<?> type = found.reflect();
                String name = plain(type.getName());
                lines.add(name);
                Stream.concat(Stream.of(type.getGenericInterfaces()), Stream.ofNullable(type.getGenericSuperclass()))
                        .filter(parent -> parent != Object.class)
                        .forEach(parent -> lines.add(name + " is " + plain(parent.getTypeName())));
                Stream.of(type.getDeclaredFields())
                        .filter(CompatibilityTest::isPromised)
                        .forEach(field -> lines.add(
                                name + " has " + plain(field.getGenericType().getTypeName()) + " " + field.getName()));
                Stream.<Executable>concat(
                                Stream.of(type.getDeclaredConstructors()), Stream.of(type.getDeclaredMethods()))
                        .filter(CompatibilityTest::isPromised)
                        .forEach(member -> addMethod(lines, name, member));
            }
        }
    }

    private static void addMethod(Set<String> lines, String type, Executable member) {
        String signature = plain(member.toGenericString())
                .replaceAll("\\b(public|abstract|default|final) ", "")
                .replace(type + ".", "");
        lines.add(type + " has " + signature);
        if (Modifier.isAbstract(member.getModifiers())
                && IMPLEMENTED.matcher(type + " must ").matches()) {
            lines.add(type + " must " + signature);
        }
    }

    private static boolean isPromised(Member member) {
        return !member.isSynthetic() && (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0;
    }

    private static String plain(String names) {
        return names.replaceAll("\\b(java|org)\\.([a-z]+\\.)+", "").replace('$', '.');
    }

    private static void addCommand(Set<String> lines) throws Exception {
        Run.oshmem("info --all --parsable").lines().stream()
                .filter(line -> line.contains(":status:"))
                .forEach(line -> lines.add("parameter " + line.split(":", 6)[4]));
        for (String command : List.of("run", "info", "bench", "tune", "report", "doctor", "headers", "completion")) {
            Pattern.compile("(?m)(?:^ {2,6}|, )(--?[a-zA-Z][a-z-]*)")
                    .matcher(
                            Run.oshmem(command + " --help").assertQuietSuccess().out())
                    .results()
                    .forEach(option -> lines.add("oshmem " + command + " " + option.group(1)));
        }
    }

    private static void addHeader(Set<String> lines) {
        Map<String, String> files = new DeviceHeaders(Registry.load()).files();
        for (String file : List.of("oshmem_context.cuh", "oshmem_groups.cuh", "oshmem_shmem.cuh", "oshmem_team.cuh")) {
            String open = files.get(file)
                    .replaceAll(
                            "(?s)namespace (oshmem::scoll|detail) \\{.*?}  // namespace [\\w:]+|\n(protected|private):.*",
                            "");
            DEVICE_CALL
                    .matcher(open)
                    .results()
                    .forEach(call -> lines.add(file + " "
                            + Objects.requireNonNullElse(call.group(1), call.group(2))
                                    .replaceAll("\\s+", " ")));
        }
    }
}
