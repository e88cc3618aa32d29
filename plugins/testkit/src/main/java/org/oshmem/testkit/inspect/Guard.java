package org.oshmem.testkit.inspect;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.oshmem.spi.Region;

/**
 * A pattern on both sides of one member's scratch memory. In a real job those bytes are another algorithm's, so a write
 * to them leaves this one's results right.
 *
 * @param start where the scratch memory starts in the region; there is no pattern before 0
 */
record Guard(Region region, long start, long bytes) {
    /** On each side. It keeps the alignment that scratch memory is promised. */
    static final int BYTES = 4096;

    private static final MemorySegment PATTERN =
            MemorySegment.ofArray(new byte[BYTES]).fill((byte) 0xA5);

    Guard paint() {
        region.segment().asSlice(start + bytes, BYTES).copyFrom(PATTERN);
        if (start > 0) {
            region.segment().asSlice(start - BYTES, BYTES).copyFrom(PATTERN);
        }
        return this;
    }

    /** Says where the pattern has been overwritten. */
    Optional<String> damage() {
        long after = region.segment().asSlice(start + bytes, BYTES).mismatch(PATTERN);
        long before =
                start == 0 ? -1 : region.segment().asSlice(start - BYTES, BYTES).mismatch(PATTERN);
        if (after < 0 && before < 0) {
            return Optional.empty();
        }
        String place =
                after >= 0 ? "byte " + (after + 1) + " past the end" : "byte " + (BYTES - before) + " before the start";
        return Optional.of(place + " of the " + bytes + " bytes that it asked for");
    }
}
