package org.oshmem.spi;

import java.util.List;
import org.oshmem.mca.Component;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;

/** A set of collective algorithms. */
public interface ScollComponent extends Component {
    /**
     * Offers algorithms for one team. For each collective and size the best offer that has one wins; within an offer,
     * the first in the list. Every member must give the same answer. The runtime asks once for each memory space that
     * the program uses, and ignores the candidates for other spaces.
     */
    Offer<List<Candidate>> query(Group group, Settings settings);

    /** Offers collectives for use inside kernels. It must need no GPU. The best offer is taken. */
    default Offer<DeviceCode> deviceCode(Settings settings) {
        return Offer.decline("it has no code for kernels");
    }
}
