package org.oshmem.tools.pe;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.oshmem.JobFailedException;
import org.oshmem.runtime.Jobs;
import org.oshmem.runtime.Launchers;
import org.oshmem.runtime.util.CpuLists;

/** The main class of a launched JVM. It links up with the launcher, runs the user's main, and reports what it throws. */
public final class PeMain {
    /**
     * What the launcher tells a process, as its arguments.
     *
     * @param cpusOfThreads the CPUs to which each of its PEs binds its thread; empty if they do not
     */
    public record Start(
            Path folder,
            int rank,
            int nPes,
            boolean threads,
            boolean tagOutput,
            List<BitSet> cpusOfThreads,
            String mainClass,
            List<String> arguments) {
        public List<String> toArguments() {
            StringJoiner masks = new StringJoiner(":");
            cpusOfThreads.forEach(cpus -> masks.add(CpuLists.format(cpus)));
            List<String> all = new ArrayList<>(List.of(
                    folder.toString(),
                    "" + rank,
                    "" + nPes,
                    "" + threads,
                    "" + tagOutput,
                    masks.toString(),
                    mainClass));
            all.addAll(arguments);
            return all;
        }

        static Start parse(String[] args) {
            return new Start(
                    Path.of(args[0]),
                    Integer.parseInt(args[1]),
                    Integer.parseInt(args[2]),
                    Boolean.parseBoolean(args[3]),
                    Boolean.parseBoolean(args[4]),
                    args[5].isEmpty()
                            ? List.of()
                            : Stream.of(args[5].split(":", -1))
                                    .map(CpuLists::parse)
                                    .toList(),
                    args[6],
                    List.of(args).subList(7, args.length));
        }

        private void bindThread(int peOfProcess) {
            if (!cpusOfThreads.isEmpty()) {
                Affinity.bindThisThread(cpusOfThreads.get(peOfProcess));
            }
        }
    }

    private PeMain() {}

    public static void main(String[] args) {
        Start start = Start.parse(args);
        LauncherLink link = LauncherLink.connect(start);
        Launchers.launchedByCommand(start.nPes(), start.threads());
        Exit exit = new Exit(thrown -> report(thrown, start, link));
        try {
            MainMethod main = MainMethod.of(start.mainClass(), PeMain.class.getClassLoader());
            if (start.threads()) {
                runThreads(start, main);
            } else {
                if (start.nPes() == 1) { // it writes to the command's own output
                    StandardOutput.haltIfLost();
                }
                start.bindThread(0);
                main.run(start.arguments());
            }
        } catch (Throwable thrown) {
            exit.after(thrown);
        }
    }

    private static void runThreads(Start start, MainMethod main) {
        ThreadOutput output = new ThreadOutput(start.tagOutput());
        FutexTable.sizeFor(start.nPes());
        Jobs.runThreads(start.nPes(), rank -> {
            output.claim(rank);
            start.bindThread(rank);
            try {
                main.run(start.arguments());
            } catch (RuntimeException | Error e) {
                throw e;
            } catch (Throwable checked) {
                throw new JobFailedException(rank, "PE " + rank + " threw " + checked, checked);
            }
        });
    }

    /**
     * The PE that threw prints its stack trace. The other PEs print nothing, since the launcher reports the failure.
     */
    private static int report(Throwable thrown, Start start, LauncherLink link) {
        JobFailedException failure = thrown instanceof JobFailedException known
                ? known
                : new JobFailedException(start.rank(), "PE " + start.rank() + " threw " + thrown, thrown);
        failure.exitStatus().ifPresent(link::exit);
        Throwable own = failure.getCause();
        String plainReason =
                own == null ? null : Faults.ofProgram(start.mainClass(), own).orElse(null);
        if (own != null && plainReason == null) {
            StringWriter stack = new StringWriter();
            own.printStackTrace(new PrintWriter(stack));
            System.err.print("Exception in PE " + (start.threads() ? failure.pe() : start.rank()) + ": " + stack);
        }
        link.abort(failure.pe(), plainReason != null ? plainReason : String.valueOf(failure.getMessage()));
        return 1;
    }
}
