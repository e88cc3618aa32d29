package org.oshmem.runtime.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.spi.Bootstrap;

class RoomCheckTest {
    private static final long MIB = 1 << 20;

    @TempDir
    Path root;

    /** Asks for regions as one of the processes of a host. */
    private static LongFunction<String> checker(Bootstrap bootstrap, KernelTree tree) {
        SetupGather job = SetupGather.through(bootstrap, new WaitRegistry());
        RoomCheck check =
                new RoomCheck(tree.root(), new MappingBudget(tree.root()), _ -> true, bootstrap.size(), false);
        return bytes -> check.firstProblem(job, job.members().all(), bytes);
    }

    private KernelTree treeOf(Bootstrap bootstrap) {
        return new KernelTree(root.resolve("pe" + bootstrap.rank()));
    }

    @Test
    void smallRegionsAreRefusedBeforeTheyEatTheReserve() {
        TestPe.runBootstraps(2, bootstrap -> {
            KernelTree tree = treeOf(bootstrap);
            LongFunction<String> check = checker(bootstrap, tree);
            long left = 52 * MIB;
            String problem = null;
            for (; problem == null && left > 0; left -= 2 * 256 * 1024) {
                tree.write("proc/meminfo", "MemAvailable: " + left / 1024 + " kB");
                problem = check.apply(256 * 1024);
            }
            assertThat(problem).startsWith("PE 0: the host leaves ").contains("for the 2 PEs here", "close teams");
            assertThat(left).isBetween(23 * MIB, 32 * MIB);
            assertThat(check.apply(4096)).as("the next is refused too").isNotNull();
            tree.write("proc/meminfo", "MemAvailable: 99999 kB");
            assertThat(check.apply(MIB)).as("until memory is free again").isNull();
        });
    }

    @Test
    void aCgroupIsDividedOnlyAmongThePesInIt() throws IOException {
        KernelTree host = new KernelTree(root);
        host.write("cgroup/job/memory.max", 1000 * MIB);
        for (int pe = 0; pe < 3; pe++) {
            host.write("cgroup/job/task" + pe + "/memory.max", (pe == 2 ? 400 : 900) * MIB);
            KernelTree tree = new KernelTree(root.resolve("pe" + pe));
            tree.write("proc/self/cgroup", "0::/job/task" + pe);
            Files.createDirectories(tree.root().resolve("sys/fs"));
            Files.createSymbolicLink(tree.root().resolve("sys/fs/cgroup"), root.resolve("cgroup"));
        }
        TestPe.runBootstraps(3, bootstrap -> {
            LongFunction<String> check = checker(bootstrap, treeOf(bootstrap));
            assertThat(check.apply(300 * MIB)).isNull();
            assertThat(check.apply(350 * MIB))
                    .startsWith("PE 0: the cgroup's limit of 1000 MiB leaves 1000 MiB for the 3 PEs here");
            assertThat(check.apply(bootstrap.rank() == 2 ? 380 * MIB : MIB))
                    .startsWith("PE 2: the cgroup's limit of 400 MiB leaves 400 MiB for the 1 PE here");
        });
    }

    @Test
    void mappingsAreRefusedWhileTheJvmStillHasSomeAndAreSeldomCounted() throws IOException {
        KernelTree tree = new KernelTree(root);
        tree.write("proc/sys/vm/max_map_count", 65530);
        MappingBudget budget = new MappingBudget(root);
        int used = 300;
        String problem = null;
        for (; problem == null && used < 65530; used += 128) {
            tree.write("proc/self/maps", "\n".repeat(used - 1));
            problem = budget.take(128);
        }
        assertThat(problem).contains("of the 65530 mappings that vm.max_map_count allows");
        assertThat(65530 - used).isBetween(3900, 4200);

        tree.write("proc/self/maps", "\n".repeat(10_000));
        assertThat(budget.take(128)).as("after teams have closed").isNull();
        tree.write("proc/self/maps", "\n".repeat(65_000));
        assertThat(budget.take(9000)).as("within the credit, nothing is read").isNull();
    }

    @Test
    void oneMembersLackOfMappingsIsEveryMembersProblem() {
        TestPe.runBootstraps(2, bootstrap -> {
            KernelTree tree = treeOf(bootstrap);
            tree.write("proc/sys/vm/max_map_count", 65530);
            tree.write("proc/self/maps", "\n".repeat(bootstrap.rank() == 1 ? 65_000 : 300));
            LongFunction<String> check = checker(bootstrap, tree);
            String problem = null;
            for (int region = 0; problem == null && region < 600; region++) {
                problem = check.apply(4096);
            }
            assertThat(problem).startsWith("PE 1: this process has 65001 of the 65530 mappings");
        });
    }
}
