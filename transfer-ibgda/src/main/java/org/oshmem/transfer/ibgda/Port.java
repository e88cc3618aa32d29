package org.oshmem.transfer.ibgda;

import java.nio.file.Path;
import org.oshmem.ShmemException;

/**
 * An active port of this host.
 *
 * @param folder its device's folder in sysfs, such as {@code /sys/class/infiniband/mlx5_0}
 */
record Port(String device, Path folder, int number, int gidIndex, Endpoint endpoint) {
    boolean isInfiniBand() {
        return endpoint.protocol() == Endpoint.Protocol.INFINIBAND;
    }

    /** Throws if no packet could arrive. Verbs would connect the ports all the same, and the self-test would time out. */
    void checkReaches(int pe, Endpoint peer) {
        if (endpoint.protocol() != peer.protocol()) {
            throw new ShmemException("it took " + this + ", but PE " + pe + " took a port on " + peer.protocol()
                    + "; name ports of one fabric in transfer_ibgda_device or transfer_ibgda_address_range");
        }
        if (isInfiniBand() && endpoint.gid().subnet() != peer.gid().subnet()) {
            throw new ShmemException("it took " + this + ", but PE " + pe
                    + " took a port in another subnet; name ports of one subnet in transfer_ibgda_device");
        }
    }

    @Override
    public String toString() {
        return device + ":" + number + " (" + endpoint.protocol() + ")";
    }
}
