package org.oshmem.spml.cuda;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.oshmem.ShmemException;

/** The driver is not told an image's length, so one that is cut short would make it read past the end. */
final class ModuleImage {
    private static final int ELF = 0x464C457F;
    private static final int FATBIN = 0xBA55ED50;

    private ModuleImage() {}

    /** {@code image} has a NUL added. */
    static void check(byte[] image) {
        int length = image.length - 1;
        ByteBuffer header = ByteBuffer.wrap(Arrays.copyOf(image, 64)).order(ByteOrder.LITTLE_ENDIAN);
        long needed;
        if (header.getInt(0) == ELF) {
            // The tables of segments and of sections come last.
            needed = Math.max(64, Math.max(tableEnd(header, 32, 54), tableEnd(header, 40, 58)));
        } else if (header.getInt(0) == FATBIN) {
            needed = Math.max(16, header.getChar(6) + header.getLong(8));
        } else if (new String(image, StandardCharsets.ISO_8859_1).contains(".version")) {
            return;
        } else {
            throw new ShmemException(
                    "the " + length + " bytes are not a cubin, a fatbin or PTX; for source, use compile");
        }
        if (needed > length) {
            throw new ShmemException("the module is cut short: it has " + length + " of its " + needed + " bytes");
        }
    }

    private static long tableEnd(ByteBuffer header, int offsetAt, int entrySizeAt) {
        return header.getLong(offsetAt) + (long) header.getChar(entrySizeAt) * header.getChar(entrySizeAt + 2);
    }
}
