package org.oshmem.scoll.device;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.spml.cuda.CudaBindingTest;
import org.oshmem.spml.cuda.HostThreads;

/** Compiles the stream-ordered collectives for the GPU, and runs them on host threads. No GPU is needed. */
class StreamKernelsTest {
    @ParameterizedTest
    @ValueSource(ints = {75, 90})
    void theKernelsCompile(int architecture) {
        assertThat(CudaBindingTest.compile(StreamKernels.CODE, architecture))
                .contains("mailbox_moves", "direct_moves", "direct_variable", "mailbox_bf16", "direct_byte");
    }

    @Test
    void theAlgorithmsMatchTheModelOnHostThreads(@TempDir Path folder) throws Exception {
        List<Object> layout = new ArrayList<>(List.of(
                "sizeof(DirectCall) / 8", StreamKernels.FIELDS,
                "sizeof(DirectFlags)", StreamKernels.FLAGS_BYTES,
                "offsetof(DirectFlags, ready)", DirectCollective.READY,
                "offsetof(DirectFlags, done)", DirectCollective.DONE,
                "MAILBOXES_START", Mailboxes.START,
                "sizeof(Cell)", Mailboxes.CELL_BYTES,
                "CELL_BYTES", Mailboxes.CELL_DATA_BYTES));
        String fields =
                "STATE ME PES MAILBOX_CELLS KIND SIGNATURE WIDTH COUNT ROOT_OR_OP DEST_STRIDE SOURCE_STRIDE OWN_DEST OWN_SOURCE"
                        + " WORLD_PES SCRATCH PARTS FIRST_BLOCK END_BLOCK TILES TILE_ELEMENTS DEST SOURCE EXTRA";
        for (String field : fields.split(" ", -1)) {
            layout.addAll(List.of(
                    "offsetof(DirectCall, " + field.toLowerCase(Locale.ROOT) + ") / 8",
                    StreamKernels.class.getDeclaredField(field).getInt(null)));
        }
        for (String part : List.of("TELL", "HEAR_FIRST", "HEAR_LAST", "FINISH", "LEADS")) {
            layout.addAll(List.of(
                    "DirectCall::" + part,
                    DirectCollective.class.getDeclaredField(part).getInt(null)));
        }
        StreamKernels.KINDS.forEach((kind, code) -> layout.addAll(List.of(
                "StreamCall::" + kind.toString().toUpperCase(Locale.ROOT).replace("ALLTOALLS", "ALLTOALL"), code)));
        StreamKernels.OPS.forEach(op -> layout.addAll(List.of("AnyOp::" + op, StreamKernels.OPS.indexOf(op))));
        Map<String, String> files = new TreeMap<>(StreamKernels.CODE.headers());
        files.put(
                "stream_layout.h",
                "#pragma GCC diagnostic ignored \"-Winvalid-offsetof\"\n" + HostThreads.assertions(layout.toArray()));
        HostThreads.assertMatchesTheModel("streams_on_host.cpp", files, folder);
    }
}
