package org.oshmem.runtime.mca;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Segments;

/** Deals out a team's scratch memory, of the host or of the GPU, as if it were one range. */
public final class ScratchLayout {
    private final Map<Object, Long> starts = new HashMap<>();
    private long end;

    /** Returns where that choice's memory starts. Unless it shares that of an earlier one, the range grows. */
    public long place(Selection.Choice choice) {
        Candidate candidate = choice.candidate();
        Object key = candidate.sharesScratch() ? List.of(choice.component(), candidate.scratchBytes()) : choice;
        Long earlier = starts.putIfAbsent(key, end);
        if (earlier != null) {
            return earlier;
        }
        long start = end;
        end += candidate.overlap() * bytesOfInstance(candidate);
        return start;
    }

    /** The instances of an overlapping candidate lie this far apart. */
    public static long bytesOfInstance(Candidate candidate) {
        return ByteSizes.roundUp(candidate.scratchBytes(), Segments.FLAG_SPACING);
    }

    public long end() {
        return end;
    }

    /** Leaves the rest of the last page unused, so that what follows can lie in another region. */
    public void endRegion(long regionEnd) {
        end = regionEnd;
    }
}
