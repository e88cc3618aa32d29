package org.oshmem.spi;

import org.oshmem.mca.Component;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;

/**
 * A plugin of the {@code bootstrap} framework: a way to join the job of one kind of launcher, such as {@code mpirun}.
 */
public interface BootstrapComponent extends Component {
    /**
     * Offers to join the job that started this process, or declines if another kind of launcher started it. The runtime
     * asks in {@link org.oshmem.Shmem#init}, and takes only the offer with the highest priority.
     */
    Offer<Bootstrap> query(Settings settings);
}
