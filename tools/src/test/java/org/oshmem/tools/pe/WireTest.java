package org.oshmem.tools.pe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WireTest {
    @TempDir
    Path folder;

    private SeekableByteChannel file() throws IOException {
        return Files.newByteChannel(
                folder.resolve("wire"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    }

    @Test
    void everyKindComesBackAsItWent() throws IOException {
        try (Wire out = new Wire(file());
                Wire in = new Wire(file())) {
            for (Wire.Kind kind : Wire.Kind.values()) {
                out.send(kind, 7, "größe");
                Wire.Message message = in.receive();
                assertThat(List.of(message.kind(), message.number(), message.text()))
                        .containsExactly(kind, 7, "größe");
            }
            assertThatThrownBy(in::receive).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void anyBytesAreAMessageOrAreRefused() throws IOException {
        Random random = new Random(1);
        byte[] parts = Wire.pack(List.of(new byte[3], new byte[0], new byte[9]));
        byte[] sample = ByteBuffer.allocate(12 + parts.length)
                .putInt('G')
                .putInt(3)
                .putInt(parts.length)
                .put(parts)
                .array();
        int read = 0;
        for (int trial = 0; trial < 2000; trial++) {
            byte[] bytes = Arrays.copyOf(sample, sample.length - random.nextInt(8) / 7 * random.nextInt(sample.length));
            if (bytes.length > 0) {
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(-2, 20);
            }
            Files.write(folder.resolve("wire"), bytes);
            try (Wire in = new Wire(file())) {
                byte[] body = in.receive().body();
                assertThat(Wire.pack(Wire.unpack(body))).isEqualTo(body);
                read++;
            } catch (ProtocolException | EOFException _) {
                // Refused.
            }
        }
        assertThat(read).isBetween(100, 1900);
    }

    @ParameterizedTest
    @CsvSource({"71,-1", "71,67108865", "0,0"})
    void refusesABadHeaderBeforeReadingMore(int kind, int length) throws IOException {
        Files.write(
                folder.resolve("wire"),
                ByteBuffer.allocate(12).putInt(kind).putInt(0).putInt(length).array());
        try (Wire in = new Wire(file())) {
            assertThatThrownBy(in::receive)
                    .isInstanceOf(ProtocolException.class)
                    .hasMessageContaining("the limit is");
        }
    }
}
