package org.oshmem.spml.cuda.driver;

import static org.oshmem.spml.cuda.driver.Driver.check;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.oshmem.ShmemException;
import org.oshmem.spi.GpuPort;

/** What a GPU and a network card need in order to reach each other's memory. {@link GpuPort} describes the methods. */
public final class GpuDirect {
    /** The part of {@code cuda.h} that only this class uses. It is bound on first use, as a driver may lack it. */
    static final class Binding {
        static final int CU_DEVICE_ATTRIBUTE_PCI_BUS_ID = 33;
        static final int CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID = 34;
        static final int CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID = 50;
        static final int CU_GPU_DIRECT_RDMA_WRITES_ORDERING_ALL_DEVICES = 200;
        static final int CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD = 1;

        private Binding() {}

        static native int cuMemGetHandleForAddressRange(int[] handle, long address, long bytes, int type, long flags);
    }

    /** Registered pages of the host, and what to add to an address in them to get the GPU's address. */
    private record Mapping(long end, long shift) {}

    private record Exported(int descriptor, long offset) implements GpuPort.DmaBuf {
        @Override
        public void close() {
            libc("close", descriptor);
        }
    }

    private static final long PAGE = libc("getpagesize");
    private static boolean isBound;

    private final CudaContext context;

    /** By the address of the first page. */
    private final NavigableMap<Long, Mapping> mappings = new TreeMap<>();

    public GpuDirect(CudaContext context) {
        this.context = context;
    }

    private static int libc(String function, Object... arguments) {
        return NativeLibrary.getProcess().getFunction(function).invokeInt(arguments);
    }

    private static synchronized void bind() {
        try {
            if (!isBound) {
                Native.register(Binding.class, NativeLibrary.getInstance("libcuda.so.1"));
                isBound = true;
            }
        } catch (LinkageError e) {
            throw new ShmemException("a dma-buf needs NVIDIA driver 515 (CUDA 11.7) or later", e);
        }
    }

    private static long pageEnd(long address) {
        return (address + PAGE - 1) & -PAGE;
    }

    /** The driver refuses to register a page twice, and a card packs its doorbells and their records into pages. */
    public long map(long address, long bytes, boolean isRegister) {
        Map.Entry<Long, Mapping> below = mappings.floorEntry(address);
        if (below != null && address + bytes <= below.getValue().end()) {
            return address + below.getValue().shift();
        }
        long start = address & -PAGE;
        long end = pageEnd(address + bytes);
        int flags = Driver.CU_MEMHOSTREGISTER_PORTABLE
                | Driver.CU_MEMHOSTREGISTER_DEVICEMAP
                | (isRegister ? Driver.CU_MEMHOSTREGISTER_IOMEMORY : 0);
        long[] onDevice = new long[1];
        context.makeCurrent();
        check(Driver.cuMemHostRegister_v2(start, end - start, flags), "cuMemHostRegister");
        check(Driver.cuMemHostGetDevicePointer_v2(onDevice, start, 0), "cuMemHostGetDevicePointer");
        mappings.put(start, new Mapping(end, onDevice[0] - start));
        return address + onDevice[0] - start;
    }

    public void unmapAll() {
        context.makeCurrent();
        List<Long> starts = List.copyOf(mappings.keySet());
        mappings.clear();
        starts.forEach(start -> check(Driver.cuMemHostUnregister(start), "cuMemHostUnregister"));
    }

    public boolean ordersIncomingWrites() {
        return ordering() >= Driver.CU_GPU_DIRECT_RDMA_WRITES_ORDERING_OWNER;
    }

    public boolean ordersIncomingWritesForPeers() {
        return ordering() >= Binding.CU_GPU_DIRECT_RDMA_WRITES_ORDERING_ALL_DEVICES;
    }

    private int ordering() {
        return context.attribute(Driver.CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING);
    }

    public String pciAddress() {
        return String.format(
                Locale.ROOT,
                "%04x:%02x:%02x.0",
                context.attribute(Binding.CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                context.attribute(Binding.CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                context.attribute(Binding.CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
    }

    /** The driver exports only whole pages of the host. They lie within the allocation, which has whole granules. */
    public GpuPort.DmaBuf exportDmaBuf(long address, long bytes) {
        bind();
        long start = address & -PAGE;
        int[] descriptor = new int[1];
        context.makeCurrent();
        check(
                Binding.cuMemGetHandleForAddressRange(
                        descriptor,
                        start,
                        pageEnd(address + bytes) - start,
                        Binding.CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD,
                        0),
                "cuMemGetHandleForAddressRange");
        return new Exported(descriptor[0], address - start);
    }
}
