package org.oshmem.runtime.stall;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MailboxTest {
    private final MemorySegment memory = Arena.ofAuto().allocate(Mailbox.bytes(2, 16), Long.BYTES);
    private final Mailbox mailbox =
            new Mailbox(SimulatedJob.regionOf(memory), 0, 2, 16, new SimulatedJob.PostOnlySpml() {
                @Override
                void deliver(int pe, Consumer<MemorySegment> write) {
                    write.accept(memory);
                }
            });

    @Test
    void aMessageIsReceivedOnceFromItsOwnSlot() {
        mailbox.send(1, new byte[] {1, 2, 3}, 0);
        assertThat(mailbox.receive(0)).isNull();
        assertThat(mailbox.receive(1)).containsExactly(1, 2, 3);
        assertThat(mailbox.receive(1)).isNull();
        assertThat(mailbox.hasMail(1)).isFalse();
    }

    @Test
    void aMixOfTwoMessagesIsNeverReceived() {
        mailbox.send(0, new byte[] {1, 2, 3}, 0);
        long firstFlag = memory.get(JAVA_LONG, 0);
        mailbox.send(0, new byte[] {1, 2, 4}, 0);
        memory.set(JAVA_LONG, 0, firstFlag);
        assertThat(mailbox.receive(0)).isNull();
        assertThat(mailbox.hasMail(0)).isTrue();
    }

    @Test
    void aMessageMayFillItsSlotButNotOverrunIt() {
        mailbox.send(0, new byte[16], 0);
        assertThat(mailbox.receive(0)).hasSize(16);
        assertThat(mailbox.hasMail(1)).isFalse();
        assertThatThrownBy(() -> mailbox.send(0, new byte[17], 0)).isInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void theLargestAnswerFitsAndKeepsItsNumbers() {
        String text = "é".repeat(2000);
        List<Integer> pes = IntStream.range(0, Blockage.MAX_PES).boxed().toList();
        ByteBuffer buffer = ByteBuffer.allocate(Answer.MAX_BYTES);
        new Answer(
                        true,
                        true,
                        new CallStatus(1, 2, 3, true, text),
                        new PeActivity(text, true, 4, false),
                        new Blockage(5, pes, true, false, 6, text))
                .write(buffer);
        String cut = "é".repeat(140);
        assertThat(Answer.read(buffer.flip()))
                .isEqualTo(new Answer(
                        true,
                        true,
                        new CallStatus(1, 2, 3, true, ""),
                        new PeActivity(cut, true, 4, false),
                        new Blockage(5, pes, true, false, 6, "é".repeat(50))));
    }
}
