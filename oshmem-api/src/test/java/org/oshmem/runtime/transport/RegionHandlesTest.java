package org.oshmem.runtime.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.oshmem.runtime.TestPe;
import org.oshmem.spi.Region;
import org.oshmem.spi.Transport;

class RegionHandlesTest {
    private static Transport exporting(byte[] handle) {
        return new ThreadTransport(0, true) {
            @Override
            public byte[] export(Region region) {
                return handle;
            }
        };
    }

    @Test
    void handlesOfEveryAllowedLengthSurviveTheRoundTrip() {
        TestPe.run(1, pe -> {
            Region region = pe.newRegion(1);
            List<byte[]> handles = List.of(new byte[0], new byte[1024], new byte[200], new byte[0]);
            handles.forEach(new Random(1)::nextBytes);
            RegionHandles parsed = RegionHandles.parse(RegionHandles.export(
                    region, handles.stream().map(RegionHandlesTest::exporting).toList()));
            assertThat(parsed.regionId()).isEqualTo(region.id()).isPositive();
            assertThat(parsed.handles()).containsExactlyElementsOf(handles);
            assertThatThrownBy(() -> parsed.of(4)).hasMessageContaining("a peer selected fewer spml components");
            assertThatThrownBy(() -> RegionHandles.export(region, List.of(exporting(new byte[1025]))))
                    .hasMessageContaining("1025 bytes; the limit is 1024");
        });
    }
}
