package org.oshmem.spi;

import org.oshmem.ShmemException;
import org.oshmem.mca.Component;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;

/**
 * A plugin of the {@code monitor} framework: something that watches a PE's calls, such as a tracer. It should decline
 * unless the user has turned it on, because calls pay nothing for monitoring only while all such components decline.
 */
public interface MonitorComponent extends Component {
    /**
     * Offers a monitor. The runtime asks once, as the PE starts, and takes every offer. If the offer's supplier throws
     * a {@link ShmemException}, the job does not start.
     */
    Offer<Monitor> query(Job job, Settings settings);
}
