package org.oshmem.runtime.transport;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.oshmem.ShmemException;
import org.oshmem.spi.Region;
import org.oshmem.spi.Transport;

/**
 * What one PE sends the others about a new region: the region's id on that PE, and a handle from each of its
 * transports. As bytes, it is the id followed by each handle's length and content.
 */
record RegionHandles(int regionId, List<byte[]> handles) {
    private static final int MAX_HANDLE_BYTES = 1024;

    static byte[] export(Region region, List<Transport> transports) {
        ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + transports.size() * (Short.BYTES + MAX_HANDLE_BYTES));
        out.putInt(region.id());
        for (Transport transport : transports) {
            byte[] handle = transport.export(region);
            if (handle.length > MAX_HANDLE_BYTES) {
                throw new ShmemException(transport.getClass().getName() + " exported a handle of " + handle.length
                        + " bytes; the limit is " + MAX_HANDLE_BYTES);
            }
            out.putShort((short) handle.length).put(handle);
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    static RegionHandles parse(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        int regionId = in.getInt();
        List<byte[]> handles = new ArrayList<>();
        while (in.hasRemaining()) {
            byte[] handle = new byte[in.getShort()];
            in.get(handle);
            handles.add(handle);
        }
        return new RegionHandles(regionId, handles);
    }

    byte[] of(int transport) {
        if (transport >= handles.size()) {
            throw new ShmemException("a peer selected fewer spml components than this PE; set the spml list on all");
        }
        return handles.get(transport);
    }
}
