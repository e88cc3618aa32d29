package org.oshmem.spi;

import org.oshmem.mca.Component;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;

/** A way for processes that something else started to find each other. */
public interface BootstrapComponent extends Component {
    /** Offers to join the job that started this process, or declines if that is not its kind of job. */
    Offer<Bootstrap> query(Settings settings);
}
