package org.oshmem.runtime;

import org.oshmem.runtime.message.Outbox;
import org.oshmem.runtime.team.ActiveSets;
import org.oshmem.runtime.team.TeamFactory;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.waiting.Lookout;
import org.oshmem.spi.Segments;

/** Where a PE's parts lie in the job's first region. The world team comes first, with the outbox behind it. */
record FirstRegionLayout(long lookout, long activeSets, long bytes) {
    static FirstRegionLayout of(int nPes, boolean isOneJvm) {
        long lookout =
                ByteSizes.roundUp(TeamFactory.worldBytes(nPes) + Outbox.bytes(nPes, isOneJvm), Segments.FLAG_SPACING);
        long activeSets = lookout + Lookout.BYTES;
        return new FirstRegionLayout(
                lookout, activeSets, ByteSizes.roundUp(activeSets + ActiveSets.bytes(nPes), ByteSizes.PAGE));
    }
}
