package org.oshmem.tools.report;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.oshmem.ShmemException;

/** The files of one job's trace. */
public final class TraceFolder {
    static final int MAX_PES = 100_000;
    private static final Pattern NAME =
            Pattern.compile("pe-(0|[1-9][0-9]{0,8})-of-([1-9][0-9]{0,8})(\\.totals)?\\.json");

    private final Path folder;
    private final int nPes;

    private TraceFolder(Path folder, int nPes) {
        this.folder = folder;
        this.nPes = nPes;
    }

    public static TraceFolder open(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new ShmemException(folder + (Files.exists(folder) ? " is a file" : " does not exist")
                    + "; give the folder of oshmem run --trace.");
        }
        List<Integer> sizes = jobSizes(folder);
        if (sizes.isEmpty()) {
            throw new ShmemException(folder
                    + " holds no trace, which is files such as pe-0-of-4.json; make one with oshmem run --trace.");
        }
        if (sizes.size() > 1) {
            throw new ShmemException(folder + " mixes the traces of a job of " + sizes.getFirst() + " PEs and one of "
                    + sizes.getLast() + ".");
        }
        if (sizes.getFirst() > MAX_PES) {
            throw new ShmemException(
                    folder + " holds a job of " + sizes.getFirst() + " PEs; a report takes at most " + MAX_PES + ".");
        }
        return new TraceFolder(folder, sizes.getFirst());
    }

    /** Makes the folder, and refuses one that a new job could not use. */
    public static void prepareForJob(Path folder) throws IOException {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new ShmemException("--trace: " + folder + " is a file, not a folder.");
        }
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new ShmemException("--trace: cannot make the folder " + folder + ": " + e, e);
        }
        if (!Files.isWritable(folder)) {
            throw new ShmemException("--trace: " + folder + " is not writable.");
        }
        if (!jobSizes(folder).isEmpty()) {
            throw new ShmemException("--trace: " + folder
                    + " already holds a trace. Give each job a folder of its own, or delete the old trace.");
        }
    }

    /**
     * Rejects an output file that cannot be written or would overwrite the trace. Call it before the slow reading
     * starts.
     */
    public static void checkOutput(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new ShmemException(file + " is a folder; name a file to write.");
        }
        Path real = Files.isRegularFile(file) ? file.toRealPath() : file.toAbsolutePath();
        if (NAME.matcher(String.valueOf(real.getFileName())).matches()) {
            throw new ShmemException(file + " has the name of a trace's own file; choose another.");
        }
        Path parent = requireNonNull(real.getParent());
        if (!Files.isDirectory(parent)) {
            throw new ShmemException(file + " cannot be written: there is no folder " + parent + ".");
        }
        if (!Files.isWritable(Files.exists(real) ? real : parent)) {
            throw new ShmemException(file + " cannot be written; name another with -o or --perfetto.");
        }
    }

    /** The distinct job sizes in the file names. It stops at two, which is enough to detect mixed traces. */
    private static List<Integer> jobSizes(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> NAME.matcher(String.valueOf(file.getFileName())))
                    .filter(Matcher::matches)
                    .map(name -> Integer.valueOf(name.group(2)))
                    .distinct()
                    .limit(2)
                    .sorted()
                    .toList();
        }
    }

    int nPes() {
        return nPes;
    }

    /** The folder's name without its path, which a page that gets shared should not reveal. */
    String name() {
        return String.valueOf(folder.toAbsolutePath().normalize().getFileName());
    }

    Path timeline(int pe) {
        return folder.resolve("pe-" + pe + "-of-" + nPes + ".json");
    }

    Path totals(int pe) {
        return folder.resolve("pe-" + pe + "-of-" + nPes + ".totals.json");
    }
}
