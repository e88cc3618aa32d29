package org.oshmem.spi;

import org.oshmem.ShmemException;
import org.oshmem.mca.Component;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;

/** Something that watches a PE's calls, such as a tracer. While every one declines, calls cost what they do without. */
public interface MonitorComponent extends Component {
    /** Asked once, as the PE starts. Every offer is taken, and a {@link ShmemException} from it stops the job. */
    Offer<Monitor> query(Job job, Settings settings);
}
