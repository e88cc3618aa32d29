package org.oshmem.tools.pe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LineBufferTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final LineSink sink = new LineSink(out, () -> {});

    @Test
    void keepsLinesWholeAndTagsEach() throws IOException {
        try (LineBuffer a = new LineBuffer(sink, "a:");
                LineBuffer b = new LineBuffer(sink, "b:")) {
            a.write("one ".getBytes(UTF_8));
            b.write("x\n\ny".getBytes(UTF_8));
            a.write("two\nthree".getBytes(UTF_8));
        }
        assertThat(out.toString(UTF_8)).isEqualTo("b:x\nb:\na:one two\nb:y\na:three");
    }

    @Test
    void aLinePastTheLimitLosesNothing() throws IOException {
        String line = "z".repeat(LineBuffer.MAX_LINE_BYTES + 1);
        try (LineBuffer a = new LineBuffer(sink, "a:")) {
            a.write(line.getBytes(UTF_8));
            assertThat(out.size()).isPositive();
            a.write("end\n".getBytes(UTF_8));
        }
        assertThat(out.toString(UTF_8)).isEqualTo("a:" + line + "end\n");
    }
}
