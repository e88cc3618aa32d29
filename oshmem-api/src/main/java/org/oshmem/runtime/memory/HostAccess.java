package org.oshmem.runtime.memory;

import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.ElementBits;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;

/** Access to host memory, by loads and stores. */
public enum HostAccess implements SpaceAccess {
    INSTANCE;

    @Override
    public long read(SymmetricArray<?> array, long index) {
        return ElementBits.read(array.elements, index << array.shift, array.type.bytes());
    }

    @Override
    public void fill(Region region, long offset, int width, long bits, long count) {
        ElementBits.fill(region.segment(), offset, width, bits, count);
    }

    @Override
    public <T> void copy(AbstractSpan<T> dest, AbstractSpan<T> source) {
        Segments.copy(dest.elements, 0, source.elements, 0, source.length << source.shift);
    }

    @Override
    public boolean isBusy() {
        return false;
    }

    @Override
    public @Nullable String publish(SymmetricRegion region) {
        return null;
    }
}
