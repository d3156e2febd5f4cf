package dev.silt.merge.optimize;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.commit.RowMoves;
import io.airlift.json.JsonCodec;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

import static io.airlift.slice.Slices.wrappedBuffer;
import static java.util.UUID.randomUUID;

/**
 * What a task read, and what a task or a sink wrote.
 */
public record RewriteReport(Optional<Read> read, List<Written> written)
{
    private static final JsonCodec<RewriteReport> CODEC = JsonCodec.jsonCodec(RewriteReport.class);
    // The engine cannot carry a row of any size
    private static final int CHUNK_BYTES = 1024 * 1024;
    private static final int HEADER_BYTES = 2 * Long.BYTES + Integer.BYTES;

    /**
     * The input of one task.
     *
     * @param files by number; one that several tasks share is in the report of the first
     * @param bytes the length of its ranges
     */
    public record Read(int group, Label label, Map<Integer, DataFile> files, long bytes, long rows) {}

    /**
     * One new file.
     *
     * @param slice its group's number, or one of those after it
     * @param moves its inputs are numbers
     */
    public record Written(int slice, DataFile file, Optional<String> stats, long rows, RowMoves.Output moves) {}

    List<Slice> encode()
    {
        Slice bytes = wrappedBuffer(CODEC.toJsonBytes(this));
        UUID id = randomUUID();
        List<Slice> chunks = new ArrayList<>();
        for (int offset = 0; offset < bytes.length(); offset += CHUNK_BYTES) {
            Slice part = bytes.slice(offset, Math.min(CHUNK_BYTES, bytes.length() - offset));
            chunks.add(new DynamicSliceOutput(HEADER_BYTES + part.length())
                    .appendLong(id.getMostSignificantBits())
                    .appendLong(id.getLeastSignificantBits())
                    .appendInt(offset)
                    .appendBytes(part)
                    .slice());
        }
        return chunks;
    }

    /**
     * From the chunks of any number of reports, in any order. Each is decoded when it is reached.
     */
    static Iterable<RewriteReport> decode(Collection<Slice> chunks)
    {
        return Iterables.transform(Multimaps.index(chunks, chunk -> chunk.slice(0, 2 * Long.BYTES)).asMap().values(), parts -> {
            byte[] bytes = new byte[parts.stream().mapToInt(part -> part.length() - HEADER_BYTES).sum()];
            parts.forEach(part -> part.getBytes(HEADER_BYTES, bytes, part.getInt(2 * Long.BYTES), part.length() - HEADER_BYTES));
            return CODEC.fromJson(bytes);
        });
    }
}
