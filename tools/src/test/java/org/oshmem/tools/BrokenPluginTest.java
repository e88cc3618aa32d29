package org.oshmem.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrokenPluginTest {

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Missing|public String name() { return \"a\"; }|java.lang.ClassNotFoundException: Missing",
                "Broken|public String name() { return \"sm\"; }|Two scoll components are named \"sm\"",
                "Broken|public String name() { return \"My_Own\"; }|a name is lower-case letters and digits",
                "Broken|public Broken() { throw new Error(\"no licence\"); } public String name() { return \"a\"; }|no licence",
                "Broken|static int x = 1 / Integer.parseInt(\"0\"); public String name() { return \"a\"; }|by zero",
                "Broken|public String name() { return null; }|name() returned null"
            })
    void aBrokenPluginIsNamedByItsJar(String service, String members, String cause) throws Exception {
        Path source = Files.writeString(
                folder.resolve("Broken.java"),
                "import org.oshmem.spi.*; import org.oshmem.mca.*; public class Broken implements ScollComponent { "
                        + members
                        + " public Offer<java.util.List<Candidate>> query(Group g, Settings s) { return null; } }");
        Files.writeString(
                Files.createDirectories(folder.resolve("META-INF/services")).resolve("org.oshmem.spi.ScollComponent"),
                service);
        Path jar = folder.resolve("my plugin.jar");
        tool("javac", "-proc:none", "-cp", System.getProperty("java.class.path"), source.toString());
        tool(
                "jar",
                "cf",
                jar.toString(),
                "-C",
                folder.toString(),
                "Broken.class",
                "-C",
                folder.toString(),
                "META-INF/services");
        Outcome result = Outcome.of("info -cp", jar);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err())
                .containsPattern("my( |%20)plugin.jar")
                .contains(cause)
                .hasLineCount(1);
    }

    private static void tool(String name, String... arguments) {
        assertThat(java.util.spi.ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }
}
