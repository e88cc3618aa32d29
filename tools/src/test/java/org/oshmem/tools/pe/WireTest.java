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
import java.util.List;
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
