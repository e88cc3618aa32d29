package org.oshmem.spml.cuda.stream;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Backing;
import org.oshmem.spi.Region;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Gpus;
import org.oshmem.spml.cuda.driver.GraphGate;

/** When regions of the host's heap are registered and unregistered. It needs a driver, real or simulated. */
public abstract class HostPinsContract {
    private static final long SIZE = 1 << 20;

    private static final class Lent implements Region {
        final MemorySegment segment = Arena.ofAuto().allocate(SIZE, 1 << 16);
        final AtomicInteger returns = new AtomicInteger();
        Borrower borrower;

        @Override
        public boolean lend(Borrower to) {
            borrower = to;
            return true;
        }

        void free() {
            borrower.recall(() -> {
                assertThat(isRegistered(address())).isFalse();
                returns.incrementAndGet();
            });
        }

        @Override
        public int id() {
            return 0;
        }

        @Override
        public Backing backing() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Backing backingOf(int pe) {
            return null;
        }

        @Override
        public MemorySpace space() {
            return MemorySpace.HOST;
        }

        @Override
        public long size() {
            return SIZE;
        }

        @Override
        public long address() {
            return segment.address();
        }

        @Override
        public MemorySegment segment() {
            return segment;
        }
    }

    public static boolean isRegistered(long address) {
        return NativeLibrary.getInstance("libcuda.so.1")
                        .getFunction("cuMemHostGetFlags")
                        .invokeInt(new Object[] {new int[1], address})
                == 0;
    }

    @Test
    public void nothingIsRegisteredOrUnregisteredWhileAStreamMayWaitForAPeer() {
        CudaContext context = Gpus.start(true).context(0);
        HostPins pins = new HostPins(context);
        GraphGate.StreamActivity stream = context.graphs.new StreamActivity();
        Lent region = new Lent(), other = new Lent();
        try {
            assertThat(pins.admits(region, SIZE)).as("before it pays").isFalse();
            stream.begin();
            assertThat(pins.admits(region, SIZE)).isFalse();
            stream.leave();
            assertThat(pins.admits(region, SIZE)).isTrue();

            stream.begin();
            region.free();
            assertThat(isRegistered(region.address())).isTrue();
            assertThat(region.returns).hasValue(0);
            stream.leave();
            assertThat(pins.admits(other, 2 * SIZE)).isTrue();
            assertThat(region.returns).hasValue(1);
        } finally {
            stream.leave();
            pins.close();
        }
        other.free();
        assertThat(other.returns).hasValue(1);
    }

    @Test
    public void aRegionThatTheDriverRefusesIsStaged() {
        CudaContext context = Gpus.start(true).context(0);
        HostPins first = new HostPins(context), second = new HostPins(context);
        Lent region = new Lent();
        assertThat(first.admits(region, 2 * SIZE)).isTrue();
        assertThat(second.admits(region, 2 * SIZE)).isFalse();
        second.close();
        assertThat(isRegistered(region.address())).isTrue();
        first.close();
        assertThat(isRegistered(region.address())).isFalse();
    }
}
