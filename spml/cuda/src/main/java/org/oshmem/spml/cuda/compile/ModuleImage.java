package org.oshmem.spml.cuda.compile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.oshmem.ShmemException;

/**
 * Checks and adapts compiled code before the driver loads it. An image is a cubin, a fatbin or PTX, followed by a NUL.
 */
public final class ModuleImage {
    private static final int ELF = 0x464C457F;
    private static final int FATBIN = 0xBA55ED50;

    /** The text in {@code keeps_transfers} of {@code oshmem_base.cuh} that comes before the constant 1. */
    private static final String KEEPS_TRANSFERS = "/* oshmem_keeps_transfers */ ";

    private ModuleImage() {}

    /** The driver is not told an image's length, so one that is cut short would make it read past the end. */
    public static void check(byte[] image) {
        int length = image.length - 1;
        ByteBuffer header = headerOf(image);
        long needed;
        if (header.getInt(0) == ELF) {
            // An ELF file's program and section header tables come last in a cubin.
            needed = Math.max(64, Math.max(tableEnd(header, 32, 54), tableEnd(header, 40, 58)));
        } else if (header.getInt(0) == FATBIN) {
            needed = Math.max(16, header.getChar(6) + header.getLong(8));
        } else if (new String(image, ISO_8859_1).contains(".version")) {
            return;
        } else {
            throw new ShmemException(
                    "the " + length + " bytes are not a cubin, a fatbin or PTX; for source, use compile");
        }
        if (needed > length) {
            throw new ShmemException("the module is cut short: it has " + length + " of its " + needed + " bytes");
        }
    }

    /**
     * Switches off the transfers' code, for a job that maps every peer. That code raises a kernel's register count even
     * if it never runs. This works only on PTX, whose registers are not yet allocated; machine code is returned as it
     * is.
     */
    public static byte[] withoutTransfers(byte[] image) {
        int magic = headerOf(image).getInt(0);
        if (magic == ELF || magic == FATBIN) {
            return image;
        }
        return new String(image, ISO_8859_1)
                .replace(KEEPS_TRANSFERS + 1, KEEPS_TRANSFERS + 0)
                .getBytes(ISO_8859_1);
    }

    /** The words in a cubin or in PTX, among which are the names of its {@code extern "C"} kernels. */
    public static List<String> identifiers(byte[] image) {
        return Pattern.compile("\\w+")
                .matcher(new String(image, ISO_8859_1))
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();
    }

    private static ByteBuffer headerOf(byte[] image) {
        return ByteBuffer.wrap(Arrays.copyOf(image, 64)).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static long tableEnd(ByteBuffer header, int offsetAt, int entrySizeAt) {
        return header.getLong(offsetAt) + (long) header.getChar(entrySizeAt) * header.getChar(entrySizeAt + 2);
    }
}
