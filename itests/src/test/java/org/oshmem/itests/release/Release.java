package org.oshmem.itests.release;

import static org.oshmem.itests.support.Run.succeed;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.oshmem.itests.support.Manual;
import org.oshmem.itests.support.Run;

/** A fresh clone of the sources, built by the README's command and published. */
record Release(Run.Result firstRun, Path repository) {
    static Release make(Path folder) throws Exception {
        // Through a repository of its own, which has the sources as they are now, committed or not.
        succeed(new ProcessBuilder("sh", "-ec", """
                git init -q --bare origin
                git() { command git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false "$@"; }
                git --git-dir=origin --work-tree="$0" -c core.excludesFile="$0/.git/info/exclude" add -A
                git --git-dir=origin --work-tree="$0" commit -qm sources
                git clone -q "file://$PWD/origin" "a clone"
                """, Run.CHECKOUT.toString()).directory(folder.toFile()));
        File clone = folder.resolve("a clone").toFile();
        String command =
                Manual.blocks("README.md", "sh").getFirst().lines().findFirst().orElseThrow();
        Release release = new Release(
                succeed(new ProcessBuilder("sh", "-c", command).directory(clone)), sharingDownloads(folder));
        succeed(release.maven(
                clone.toPath(), "-Dquick", "-Dmaven.test.skip", "-pl", "!tools,!examples,!itests", "install"));
        return release;
    }

    /** A Maven repository that shares everything but our group with this build's. */
    private static Path sharingDownloads(Path folder) throws Exception {
        Path real =
                Path.of(Run.locationOf(Test.class)).resolve("../../../../../..").normalize();
        Path own = folder.resolve("repository");
        for (String level : List.of("", "org")) {
            Files.createDirectories(own.resolve(level));
            for (String name : real.resolve(level).toFile().list()) {
                if (!name.equals("org") && !name.equals("oshmem")) {
                    Files.createSymbolicLink(
                            own.resolve(level).resolve(name),
                            real.resolve(level).resolve(name));
                }
            }
        }
        return own;
    }

    /** Makes the builds that a command starts use this release. */
    ProcessBuilder usedBy(ProcessBuilder builder) {
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment()
                .merge("MAVEN_OPTS", "-Dmaven.repo.local=" + repository, (given, ours) -> given + " " + ours);
        // These reach every JVM below the command: Maven, Gradle, their tests and the PEs.
        builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -Doshmem.bench.warmUpMillis=0");
        return builder;
    }

    ProcessBuilder maven(Path project, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder("mvn", "-B", "-q").directory(project.toFile());
        builder.command().addAll(List.of(arguments));
        return usedBy(builder);
    }
}
