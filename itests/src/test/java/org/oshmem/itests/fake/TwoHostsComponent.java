package org.oshmem.itests.fake;

import java.util.List;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Job;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Transport;
import org.oshmem.spi.Waiter;
import org.oshmem.spml.sm.SmComponent;

/** The shared-memory transport, told that even and odd PEs are on different hosts. */
public final class TwoHostsComponent implements SpmlComponent {
    private record Divided(int myPe, int nPes, boolean isOneJvm, Waiter waiter) implements Job {
        @Override
        public boolean sharesHost(int pe) {
            return pe % 2 == myPe % 2;
        }
    }

    @Override
    public String name() {
        return "twohosts";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(Param.priority(-1));
    }

    @Override
    public Offer<Transport> query(Job job, MemorySpace space, Settings settings) {
        return new SmComponent()
                .query(new Divided(job.myPe(), job.nPes(), job.isOneJvm(), job.waiter()), space, settings);
    }
}
