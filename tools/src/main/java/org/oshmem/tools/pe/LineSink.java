package org.oshmem.tools.pe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** One of a process's output streams, which many writers share. Their lines never mix. */
public final class LineSink {
    private final OutputStream out;
    private final Runnable onBroken;

    /** The writer whose last output did not end in a newline, or null. Another writer must start a new line first. */
    private @Nullable Object unfinished;

    /** {@code onBroken} runs when nobody reads the stream any more. */
    public LineSink(FileDescriptor descriptor, Runnable onBroken) {
        this(new FileOutputStream(descriptor), onBroken);
    }

    LineSink(OutputStream out, Runnable onBroken) {
        this.out = out;
        this.onBroken = onBroken;
    }

    synchronized void write(Object writer, byte[] bytes) {
        try {
            if (unfinished != null && unfinished != writer) {
                out.write('\n');
            }
            out.write(bytes);
            unfinished = bytes[bytes.length - 1] == '\n' ? null : writer;
        } catch (IOException e) {
            onBroken.run();
        }
    }

    public void message(String line) {
        write(this, (line + "\n").getBytes(UTF_8));
    }
}
