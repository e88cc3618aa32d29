package org.oshmem.tools.bench;

import java.util.List;
import org.oshmem.SymmetricDoubles;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;

/** The cases on device arrays. A batch enqueues its iterations on the PE's stream, then waits for the stream. */
final class DeviceCases {
    static final List<Case> ALL = List.of(
            Case.sized("memcpy", Memcpy::new),
            Case.sized("alltoall", row -> new Alltoalls(row, 1, 1)),
            Case.sized("alltoall_blocking", CollectiveCases.Alltoall::new),
            Case.sized("alltoalls", row -> new Alltoalls(row, Buffers.DEST_STRIDE, Buffers.SOURCE_STRIDE)));

    private DeviceCases() {}

    /** The limit for an all-to-all: PE 0 makes one device-to-device copy of what all PEs would move in it. */
    private record Memcpy(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        Memcpy(Buffers row) {
            this(row, row.dest(row.words * row.nPes * row.nPes), row.source(row.words * row.nPes * row.nPes));
        }

        @Override
        public void run(long iterations) {
            DeviceStream stream = row.stream();
            for (long i = row.me == 0 ? iterations : 0; i > 0; i--) {
                stream.copy(dest, source, source.length());
            }
            stream.synchronize();
        }

        @Override
        public boolean isRight() {
            return row.me != 0 || Buffers.holdsSourceOf(0, dest);
        }
    }

    private record Alltoalls(
            Buffers row, int destStride, int sourceStride, SymmetricDoubles dest, SymmetricDoubles source)
            implements Case.Row {
        Alltoalls(Buffers row, int destStride, int sourceStride) {
            this(
                    row,
                    destStride,
                    sourceStride,
                    row.dest(row.nPes * row.words * destStride),
                    row.source(row.nPes * row.words * sourceStride));
        }

        @Override
        public void run(long iterations) {
            DeviceStream stream = row.stream();
            StreamTeam world = row.shmem.world().on(stream);
            for (long i = 0; i < iterations; i++) {
                world.alltoalls(dest, source, destStride, sourceStride, row.words);
            }
            stream.synchronize();
        }

        @Override
        public boolean isRight() {
            return row.holdsAlltoall(dest, destStride, sourceStride);
        }
    }
}
