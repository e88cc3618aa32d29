package org.oshmem.transfer.proxy;

/**
 * Cuts a small copy to the GPU into forms that a copy engine makes: single words, and two or more rows with gaps
 * between them. Each byte is in exactly one part, and no cut divides an aligned element of an array.
 */
final class UploadCut {
    /** Takes the parts, by their offsets in the copy. */
    interface Parts {
        /** 4 or 8 aligned bytes. */
        void word(long offset, long width);

        void rows(long offset, long width, long pitch, long count);

        /** The whole copy, if it has fewer than four elements of one or two bytes. */
        void uncut(long bytes);
    }

    /** Up to this many elements, each is a row. Many narrow rows would be slow. */
    private static final long FEW = 16;

    /** The fewest elements of an odd number that make two sets of rows. */
    private static final long ODD_HEAD = 5;

    private UploadCut() {}

    static void cut(long dest, long bytes, Parts parts) {
        long width = Long.lowestOneBit(dest | bytes | Long.BYTES);
        long elements = bytes / width;
        if (elements >= 4) {
            long head = elements <= FEW ? elements : elements % 2 * ODD_HEAD;
            alternate(head, width, parts);
            quarter(head * width, elements - head, width, parts);
        } else if (width >= Integer.BYTES) {
            for (long offset = 0; offset < bytes; offset += width) {
                parts.word(offset, width);
            }
        } else {
            parts.uncut(bytes);
        }
    }

    /** The even elements, then the odd ones. */
    private static void alternate(long elements, long width, Parts parts) {
        if (elements != 0) {
            parts.rows(0, width, 2 * width, elements - elements / 2);
            parts.rows(width, width, 2 * width, elements / 2);
        }
    }

    /** The first and third quarters of an even number of elements, then the second and fourth. */
    private static void quarter(long offset, long elements, long width, Parts parts) {
        if (elements != 0) {
            long half = elements / 2 * width;
            long first = elements / 4 * width;
            parts.rows(offset, first, half, 2);
            parts.rows(offset + first, half - first, half, 2);
        }
    }
}
