package org.oshmem.transfer.ibgda;

import static org.oshmem.transfer.ibgda.VerbsH.IBV_ACCESS_LOCAL_WRITE;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_ACCESS_REMOTE_ATOMIC;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_ACCESS_REMOTE_READ;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_ACCESS_REMOTE_WRITE;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_mr$lkey;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_mr$rkey;

import com.sun.jna.Pointer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.oshmem.ShmemException;
import org.oshmem.spi.GpuPort;

/** An open RDMA device, with one of its ports: it registers memory and makes connections. */
final class Nic implements AutoCloseable {
    static final int REMOTE_ACCESS = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;
    private static final int ACCESS = IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS;

    record Registration(long handle, long localKey, long remoteKey) {}

    final Library verbs;
    final long context;
    final long domain;
    final Port port;

    /** Destroys the device's objects, newest first. */
    private final Deque<Runnable> cleanups = new ArrayDeque<>();

    private final Set<Registration> registrations = ConcurrentHashMap.newKeySet();

    Nic(Library verbs, long device, Port port) {
        this.verbs = verbs;
        this.port = port;
        try {
            this.context = own(verbs.make("ibv_open_device", device), "ibv_close_device");
            this.domain = own(verbs.make("ibv_alloc_pd", context), "ibv_dealloc_pd");
        } catch (ShmemException e) {
            cleanups.forEach(Runnable::run);
            throw e;
        }
    }

    /** Returns the handle, and arranges for the verbs function {@code destructor} to be called on it at close. */
    long own(long handle, String destructor) {
        cleanups.push(() -> verbs.call(destructor, handle));
        return handle;
    }

    /** For host memory. */
    Registration register(long address, long bytes) {
        try {
            return keep(verbs.make("ibv_reg_mr", domain, address, bytes, ACCESS));
        } catch (ShmemException e) {
            throw new ShmemException("for " + bytes + " bytes, " + e.getMessage() + "; check ulimit -l", e);
        }
    }

    /** The plain call takes GPU memory only with the kernel module nvidia_peermem. A dma-buf needs no module. */
    Registration register(GpuPort gpu, long address, long bytes) {
        try {
            return keep(verbs.make("ibv_reg_mr", domain, address, bytes, ACCESS));
        } catch (ShmemException plain) {
            try {
                return registerDmaBuf(gpu, address, bytes);
            } catch (ShmemException e) {
                throw new ShmemException(
                        "for " + bytes + " bytes, " + plain.getMessage() + ", and " + e.getMessage()
                                + "; GPU memory needs the module nvidia_peermem and a high ulimit -l, or else dma-buf",
                        e);
            }
        }
    }

    /** The keys take the memory's own addresses, as those of the plain call do. */
    private Registration registerDmaBuf(GpuPort gpu, long address, long bytes) {
        if (!verbs.has("ibv_reg_dmabuf_mr")) {
            throw new ShmemException("this rdma-core lacks ibv_reg_dmabuf_mr");
        }
        try (GpuPort.DmaBuf buffer = gpu.exportDmaBuf(address, bytes)) {
            return keep(verbs.make(
                    "ibv_reg_dmabuf_mr", domain, buffer.offset(), bytes, address, buffer.descriptor(), ACCESS));
        }
    }

    private Registration keep(long handle) {
        Pointer fields = new Pointer(handle);
        Registration registration = new Registration(
                handle,
                Integer.toUnsignedLong(fields.getInt(ibv_mr$lkey)),
                Integer.toUnsignedLong(fields.getInt(ibv_mr$rkey)));
        registrations.add(registration);
        return registration;
    }

    void unregister(Registration registration) {
        if (registrations.remove(registration)) {
            verbs.call("ibv_dereg_mr", registration.handle());
        }
    }

    @Override
    public void close() {
        registrations.forEach(this::unregister);
        cleanups.forEach(Runnable::run);
        cleanups.clear();
    }
}
