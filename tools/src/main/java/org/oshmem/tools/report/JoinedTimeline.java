package org.oshmem.tools.report;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import org.oshmem.ShmemException;

/** All PEs' timelines as one file on one clock, for Perfetto. */
public final class JoinedTimeline {
    private JoinedTimeline() {}

    public static void write(JobSummary job, Path target) throws IOException {
        try (JsonGenerator out = TraceFile.JSON.createGenerator(Files.newOutputStream(target))) {
            out.writeStartArray();
            for (PeTimeline pe : job.timelines) {
                try (JsonParser in = TraceFile.JSON.createParser(
                        job.folder.timeline(pe.header.pe()).toFile())) {
                    in.nextToken();
                    for (long record = 0; record < pe.records; record++) {
                        copyRecord(in, out, pe.offset);
                    }
                } catch (JsonProcessingException e) {
                    throw new ShmemException(job.folder.timeline(pe.header.pe()) + ": " + e.getOriginalMessage(), e);
                }
            }
            out.writeEndArray();
        }
    }

    private static void copyRecord(JsonParser in, JsonGenerator out, double offset) throws IOException {
        in.nextToken();
        out.writeStartObject();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
            out.writeFieldName(name);
            if (in.nextToken().isNumeric() && name.equals("ts")) {
                // Round the offset separately, so that all of a PE's times shift equally and its calls cannot come to
                // overlap.
                out.writeNumber(
                        BigDecimal.valueOf(Math.round(in.getDoubleValue() * 1e3) + Math.round(offset * 1e3), 3));
            } else {
                out.copyCurrentStructure(in);
            }
        }
        out.writeEndObject();
        out.writeRaw('\n');
    }
}
