package org.oshmem.transfer.proxy;

import java.util.stream.Stream;
import org.oshmem.ShmemException;
import org.oshmem.spi.Region;

/**
 * This PE's device regions. Kernels name a region by its id, which differs between PEs, so batches name it by its key,
 * which does not.
 */
final class Regions {
    /** Replaced whole, so that the proxy reads it with no lock and no allocation. */
    private volatile Region[] all = {};

    /** Where the last search ended, since consecutive requests mostly name one region. For the proxy's thread only. */
    private int last;

    synchronized void add(Region region) {
        all = Stream.concat(Stream.of(all), Stream.of(region)).toArray(Region[]::new);
    }

    synchronized void remove(Region region) {
        all = Stream.of(all).filter(other -> other != region).toArray(Region[]::new);
    }

    Region withId(long id) {
        return find(id, false);
    }

    Region withKey(long key) {
        return find(key, true);
    }

    private Region find(long name, boolean isKey) {
        Region[] known = all;
        for (int step = 0; step < known.length; step++) {
            int at = (last + step) % known.length;
            if ((isKey ? known[at].key() : known[at].id()) == name) {
                last = at;
                return known[at];
            }
        }
        throw new ShmemException("a kernel used GPU memory that has been freed");
    }
}
