package org.oshmem.tools.report;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * Reads a file without the NUL bytes at its end. A crash of the host leaves those where the file's length reached the
 * disk, and its data did not.
 */
final class WrittenPart extends InputStream {
    private static final int BLOCK = 4096;

    private final FileChannel file;
    private final long end;
    private long position;
    private boolean hasRunOut;

    WrittenPart(Path path) throws IOException {
        file = FileChannel.open(path);
        try {
            end = writtenLength(file);
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    private static long writtenLength(FileChannel file) throws IOException {
        long size = file.size();
        ByteBuffer block = ByteBuffer.allocate(BLOCK);
        for (long from = size - size % BLOCK; from >= 0; from -= BLOCK) {
            for (int at = file.read(block.clear(), from) - 1; at >= 0; at--) {
                if (block.get(at) != 0) {
                    // In UTF-16LE, as PowerShell saves text, the last character's second byte is a NUL too.
                    boolean isUtf16 = at % 2 == 0 && at > 0 && block.get(at - 1) == 0;
                    return from + at + (isUtf16 ? 2 : 1);
                }
            }
        }
        return 0;
    }

    /** Whether a read has asked for more than there is. */
    boolean hasRunOut() {
        return hasRunOut;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        int wanted = (int) Math.min(length, end - position);
        int count = wanted == 0 ? -1 : file.read(ByteBuffer.wrap(into, offset, wanted), position);
        hasRunOut |= count < 0;
        position += Math.max(0, count);
        return count;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
