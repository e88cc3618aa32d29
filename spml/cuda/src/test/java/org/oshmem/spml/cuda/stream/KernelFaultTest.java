package org.oshmem.spml.cuda.stream;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.oshmem.ElementType;

class KernelFaultTest {
    private static String onPe1(long fault, long first, long second, long third) {
        return KernelFault.describe(1, fault, new long[] {first, second, third});
    }

    @Test
    void eachDetailLandsInItsPlace() {
        assertThat(onPe1(KernelFault.NOT_SYMMETRIC, 0xAB00, 8, 0)).contains("PE 1 used 8 bytes at 0xab00");
        assertThat(onPe1(KernelFault.NO_ROUTE, 7, 0, 0)).contains("PE 1 addressed PE 7");
        assertThat(onPe1(KernelFault.CALLS_DIFFER, 7, 0, 0)).contains("PE 1 and PE 7");
        assertThat(onPe1(KernelFault.BAD_COUNTS, 7, 40, 0)).contains("sendCounts of PE 7", "the 40 elements");
        assertThat(onPe1(KernelFault.DEST_TOO_SHORT, 7, 40, 30))
                .endsWith("on PE 7, dest needs a length of 40, but has 30");
    }

    @Test
    void messagesThatDifferAreGivenInElements() {
        long sent = MessageShape.of(ElementType.FLOAT, 3), expected = MessageShape.of(ElementType.INT, 3);
        assertThat(onPe1(KernelFault.MESSAGES_DIFFER, 7, sent, expected))
                .endsWith("PE 7 sent 3 floats, but PE 1 receives 3 ints");
    }

    @Test
    void aNicsErrorKeepsItsCodeEvenIfThatIsUnknown() {
        assertThat(onPe1(KernelFault.NIC_ERROR, 7, 0x15, 0)).endsWith("no answer from the peer (syndrome 0x15)");
        assertThat(onPe1(KernelFault.NIC_ERROR, 7, 0x77, 0)).endsWith("an error (syndrome 0x77)");
    }

    @Test
    void anUnknownCodeMeansThatTheWordWasOverwritten() {
        assertThat(onPe1(12345, 0, 0, 0)).isEqualTo("a kernel of PE 1 overwrote the library's memory");
    }
}
