package org.oshmem.itests.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Shmem;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;
import org.oshmem.runtime.util.CpuLists;

/** {@code --bind-to}, and the collector that the command chooses, as the PEs find them. */
class BindingTest {
    /** Prints the CPUs of the PE's thread, those of its JVM, and its collector. */
    public static final class Where {
        public static void main(String[] args) {
            Shmem.run(_ -> IO.println(String.join(
                    ";",
                    CpuLists.format(CpuLists.ofThisThread()),
                    CpuLists.format(CpuLists.ofThisProcess()),
                    ManagementFactory.getGarbageCollectorMXBeans().getFirst().getName())));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Concurrent
    void eachPesThreadGetsACoreOfItsOwn(boolean threads) throws Exception {
        ProcessBuilder job = Run.program("-n 2 --bind-to core" + (threads ? " --threads" : ""), Where.class);
        job.command().removeIf(word -> word.endsWith("GC"));
        if (threads) {
            job.environment().put("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC"); // the command's own JVM gets it too
        }
        Run.Result result = new Run(job).await();
        assertThat(result.status()).as("status of %s", result).isZero();
        List<String[]> pes =
                result.lines().stream().map(line -> line.split(";", -1)).toList();
        assertThat(pes).hasSize(2);
        BitSet first = CpuLists.parse(pes.get(0)[0]), second = CpuLists.parse(pes.get(1)[0]);
        BitSet jvm = CpuLists.parse(pes.get(0)[1]);
        BitSet core = CpuLists.read(
                Path.of("/sys/devices/system/cpu/cpu" + first.nextSetBit(0) + "/topology/thread_siblings_list"));
        core.and(jvm);
        assertThat(first).isEqualTo(core);
        assertThat(first.intersects(second)).isEqualTo(core.equals(CpuLists.ofThisThread()));
        assertThat(pes.getFirst()[2]).startsWith(threads ? "G1 " : "PS ");
    }
}
