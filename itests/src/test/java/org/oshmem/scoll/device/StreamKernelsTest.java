package org.oshmem.scoll.device;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.itests.support.OnlyCompiles;
import org.oshmem.spml.cuda.CudaBindingTest;
import org.oshmem.spml.cuda.HostThreads;
import org.oshmem.spml.cuda.compile.ExpectedSources;
import org.oshmem.testkit.model.Reduction;

/** Compiles the stream-ordered collectives for the GPU, and runs them on host threads. No GPU is needed. */
@Order(0) // early, so that the @OnlyCompiles tests get the core that this one often leaves idle
class StreamKernelsTest {
    @ParameterizedTest
    @ValueSource(ints = {75, 90})
    @OnlyCompiles
    void theKernelsCompile(int architecture) {
        new DeviceSources()
                .kernels().stream()
                        .collect(groupingBy(
                                ExpectedSources.Kernel::source, mapping(ExpectedSources.Kernel::name, toList())))
                        .forEach((source, names) -> assertThat(CudaBindingTest.compile(source, architecture))
                                .contains(names));
    }

    @Test
    void theAlgorithmsMatchTheModelOnHostThreads(@TempDir Path folder) throws Exception {
        List<Object> layout = new ArrayList<>(List.of(
                "sizeof(DirectCall) / 8", StreamKernels.FIELDS,
                "sizeof(DirectFlags)", StreamKernels.FLAGS_BYTES,
                "offsetof(DirectFlags, ready)", DirectCollective.READY,
                "offsetof(DirectFlags, done)", DirectCollective.DONE,
                "Floats::BFLOAT16", StreamKernels.BFLOAT16,
                "MAILBOXES_START", Mailboxes.START,
                "sizeof(Cell)", Mailboxes.CELL_BYTES,
                "CELL_BYTES", Mailboxes.CELL_DATA_BYTES));
        String fields =
                "STATE ME PES MAILBOX_CELLS KIND SIGNATURE WIDTH COUNT ROOT_OR_OP DEST_STRIDE SOURCE_STRIDE OWN_DEST OWN_SOURCE"
                        + " WORLD_PES SCRATCH PARTS FIRST_BLOCK END_BLOCK TILES TILE_BYTES SERVED_COUNT SERVED DEST SOURCE EXTRA";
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
        AnyOp.OPS.forEach(op -> layout.addAll(List.of("AnyOp::" + op, AnyOp.OPS.indexOf(op))));
        Map<String, String> files =
                new TreeMap<>(StreamKernels.kernels().getFirst().source().headers());
        files.put(
                "stream_layout.h",
                "#pragma GCC diagnostic ignored \"-Winvalid-offsetof\"\n" + HostThreads.assertions(layout.toArray()));
        files.put("fold_cases.h", foldCases());
        HostThreads.assertMatchesTheModel("streams_on_host.cpp", files, folder);
    }

    /** Calls of {@code check_fold}: the members' data for every reduction, and the result of the test kit's model. */
    private static String foldCases() {
        StringBuilder calls = new StringBuilder();
        for (Reduction reduction : Reduction.allExtreme()) {
            for (int members : new int[] {1, 2, 7}) {
                int count = 48;
                List<byte[]> inputs = IntStream.range(0, members)
                        .mapToObj(pe -> reduction.input(members, pe, count))
                        .toList();
                calls.append("check_fold<%s>(AnyOp::%s, \"%s\", \"%s\");\n"
                        .formatted(
                                deviceType(reduction),
                                reduction.op().plain(),
                                inputs.stream().map(HexFormat.of()::formatHex).collect(joining()),
                                HexFormat.of().formatHex(reduction.fold(inputs, 0, count))));
            }
        }
        return calls.toString();
    }

    private static String deviceType(Reduction reduction) {
        Op op = reduction.op();
        if (op != op.plain()) {
            return op == op.fp16() ? "oshmem::half" : "oshmem::bfloat16";
        }
        return reduction.type() == ElementType.BYTE
                ? "signed char"
                : reduction.type().toString();
    }
}
