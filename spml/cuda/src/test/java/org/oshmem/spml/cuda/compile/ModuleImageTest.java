package org.oshmem.spml.cuda.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

/** Cubins, which need NVRTC, are checked in the integration tests. */
class ModuleImageTest {
    private static final String SWITCH = "mov.u32 %r1, /* oshmem_keeps_transfers */ 1;";

    /** The first bytes of a fatbin with a header of 16 bytes and a body of 100, and then a NUL. */
    private static byte[] fatbin(int bytes) {
        return ByteBuffer.allocate(bytes + 1)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(0xBA55ED50)
                .putShort((short) 1)
                .putShort((short) 16)
                .putLong(100)
                .put(SWITCH.getBytes(UTF_8))
                .array();
    }

    @Test
    void aFatbinMustBeAsLongAsItsHeaderSays() {
        assertThatNoException().isThrownBy(() -> ModuleImage.check(fatbin(116)));
        assertThatThrownBy(() -> ModuleImage.check(fatbin(115)))
                .hasMessage("the module is cut short: it has 115 of its 116 bytes");
    }

    @Test
    void textMustBePtx() {
        assertThatNoException().isThrownBy(() -> ModuleImage.check(".version 8.0\0".getBytes(UTF_8)));
        assertThatThrownBy(() -> ModuleImage.check(new byte[1])).hasMessageStartingWith("the 0 bytes are not a cubin");
    }

    @Test
    void aFatbinKeepsItsTransfersEvenIfItHoldsPtx() {
        assertThat(ModuleImage.withoutTransfers(fatbin(116))).isEqualTo(fatbin(116));
    }
}
