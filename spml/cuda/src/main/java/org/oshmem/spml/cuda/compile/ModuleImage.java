package org.oshmem.spml.cuda.compile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.oshmem.ShmemException;

/** A cubin, a fatbin or PTX, with a NUL added, on its way to the driver. */
public final class ModuleImage {
    private static final int ELF = 0x464C457F;
    private static final int FATBIN = 0xBA55ED50;

    /** In {@code oshmem_base.cuh}, before a 1. */
    private static final String KEEPS_TRANSFERS = "/* oshmem_keeps_transfers */ ";

    private ModuleImage() {}

    /** The driver is not told an image's length, so one that is cut short would make it read past the end. */
    public static void check(byte[] image) {
        int length = image.length - 1;
        ByteBuffer header = headerOf(image);
        long needed;
        if (header.getInt(0) == ELF) {
            // The tables of segments and of sections come last.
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
     * A transfer's code takes registers from a kernel even if it never runs. In PTX they are not yet given out, so
     * there it is switched off. Machine code stays as it is.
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

    private static ByteBuffer headerOf(byte[] image) {
        return ByteBuffer.wrap(Arrays.copyOf(image, 64)).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static long tableEnd(ByteBuffer header, int offsetAt, int entrySizeAt) {
        return header.getLong(offsetAt) + (long) header.getChar(entrySizeAt) * header.getChar(entrySizeAt + 2);
    }
}
