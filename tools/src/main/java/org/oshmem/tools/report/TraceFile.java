package org.oshmem.tools.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.CharConversionException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/** Reads a PE's timeline or totals, one record at a time. A truncated file yields the records that are complete. */
final class TraceFile implements Closeable {
    static final int VERSION = 1;
    static final long MAX_BYTES = 64L << 30;
    static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(16)
                    .maxStringLength(65_536)
                    .maxNameLength(256)
                    .maxNumberLength(40)
                    .build())
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .build();

    /** The latest record, and its {@code args}. */
    final Fields record = new Fields(this::refusal);

    final Fields args = new Fields(this::refusal);

    private final Path path;
    private final WrittenPart in;
    private final JsonParser parser;
    private boolean isComplete;

    TraceFile(Path path) throws IOException {
        this.path = path;
        if (!Files.isRegularFile(path)) {
            throw new ShmemException(path + ": it is not a plain file.");
        }
        if (Files.size(path) > MAX_BYTES) {
            throw new ShmemException(path + ": it is larger than " + (MAX_BYTES >> 30) + " GiB, which no trace is.");
        }
        in = new WrittenPart(path);
        try {
            parser = JSON.createParser(in);
        } catch (IOException e) {
            in.close();
            throw new ShmemException(path + ": it cannot be read as JSON: " + e.getMessage(), e);
        }
    }

    /**
     * Reads the header record and checks its kind and PE. Returns null if the file is cut off before the header ends.
     */
    @Nullable
    PeHeader header(String kind, int pe, int nPes) throws IOException {
        if (!next()) {
            if (isComplete) {
                throw refusal("it has no " + kind + " record, so it is not part of an OSHMEM trace");
            }
            return null;
        }
        if (!record.text("name").equals(kind)) {
            throw refusal("it does not begin with an " + kind + " record, so it is not part of an OSHMEM trace");
        }
        long version = args.whole("version", 1, Integer.MAX_VALUE);
        if (version > VERSION) {
            throw refusal("the trace has version " + version + ", and this oshmem reads up to version " + VERSION
                    + "; use a newer oshmem");
        }
        if (args.whole("pe") != pe || args.whole("pes") != nPes) {
            throw refusal("it was written by PE " + args.whole("pe") + " of " + args.whole("pes")
                    + ", which is not what its name says");
        }
        return new PeHeader(
                pe,
                Units.clip(args.text("program")),
                Units.clip(args.text("host")),
                args.pe("clock", nPes),
                args.whole("originNanos"),
                args.whole("originUnixMicros"));
    }

    /** Reads the next record. Returns false at the end of the file, even if the file is truncated. */
    boolean next() throws IOException {
        try {
            return !isComplete && readRecord();
        } catch (JsonProcessingException e) {
            // The parser reads more input only after using all it has, so an error after end-of-file means truncation.
            if (in.hasRunOut() && !isComplete) {
                return false;
            }
            throw refusal(e.getOriginalMessage().replaceAll(", from `.*`", "").replaceAll("\\p{Cntrl}", "?"));
        } catch (CharConversionException e) {
            throw refusal("it is not UTF-8");
        }
    }

    /** Whether the latest record is a call. */
    boolean isCall() {
        return record.text("ph").equals("X");
    }

    /** Whether the closing bracket has been read, which shows that the file is not truncated. */
    boolean isComplete() {
        return isComplete;
    }

    private boolean readRecord() throws IOException {
        if (parser.getParsingContext().inRoot()) {
            JsonToken first = parser.nextToken();
            if (first == null) {
                return false;
            }
            if (first != JsonToken.START_ARRAY) {
                throw refusal("it is not a JSON array, so it is not part of an OSHMEM trace");
            }
        }
        JsonToken token = parser.nextToken();
        if (token == JsonToken.END_ARRAY) {
            isComplete = true;
            if (parser.nextToken() != null) {
                throw refusal("more follows the end of the array");
            }
            return false;
        }
        if (token != JsonToken.START_OBJECT) {
            throw refusal("a record must be a JSON object");
        }
        args.clear();
        readObject(record);
        return true;
    }

    private void readObject(Fields into) throws IOException {
        into.clear();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonToken token = parser.nextToken();
            if (token == JsonToken.START_OBJECT && into == record && name.equals("args")) {
                readObject(args);
            } else if (token.isStructStart()) {
                parser.skipChildren(); // a field from a later release
            } else if (token == JsonToken.VALUE_STRING) {
                into.put(name, parser.getText());
            } else if (token.isBoolean()) {
                into.put(name, parser.getBooleanValue());
            } else if (token == JsonToken.VALUE_NUMBER_INT
                    && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
                into.put(name, parser.getLongValue());
            } else if (token.isNumeric()) {
                into.put(name, parser.getDoubleValue());
            }
        }
    }

    ShmemException refusal(String cause) {
        return new ShmemException(path + ":" + parser.currentLocation().getLineNr() + ": " + cause + ".");
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
