package dev.silt.merge.optimize;

import com.google.common.collect.ImmutableList;
import dev.silt.merge.file.CreatedFiles;
import dev.silt.merge.file.DataFileWriter;
import dev.silt.merge.file.FileLayout;
import dev.silt.merge.file.WriteContext;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.commit.RowMoves;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import jakarta.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

import static io.trino.spi.type.BigintType.BIGINT;

/**
 * Writes the new files of an optimize one after another, and records where their rows came from.
 */
final class RewrittenFiles
{
    private final WriteContext context;
    private final FileLayout layout;
    private final List<RewriteReport.Written> finished = new ArrayList<>();
    private long finishedBytes;
    @Nullable
    private OpenFile open;

    private static final class OpenFile
    {
        private final int slice;
        private final DataFileWriter writer;
        private final RowMoves.Recorder moves = new RowMoves.Recorder();
        private final Int2ObjectMap<String> inputs = new Int2ObjectOpenHashMap<>();
        private long rows;

        OpenFile(int slice, DataFileWriter writer)
        {
            this.slice = slice;
            this.writer = writer;
        }
    }

    RewrittenFiles(WriteContext context)
    {
        this.context = context;
        this.layout = context.dataLayout(trackingColumns(context.definition()));
    }

    /**
     * The columns that rows take along, beside the table's own.
     */
    static List<Column> trackingColumns(TableDefinition definition)
    {
        return RowTracking.preservedBy(definition).map(RowTracking::columns).orElse(ImmutableList.of());
    }

    FileLayout layout()
    {
        return layout;
    }

    /**
     * Starts a new file unless the open one is this slice's.
     *
     * @param partitionValues name the folder
     */
    void write(int slice, Map<String, String> partitionValues, Page stored, Block sources)
    {
        if (open != null && open.slice != slice) {
            closeFile();
        }
        if (open == null) {
            open = new OpenFile(slice, new DataFileWriter(context, layout, partitionValues));
        }
        open.writer.writeInParallel(stored);
        open.rows += stored.getPositionCount();
        int start = 0;
        for (int end = 1; end <= sources.getPositionCount(); end++) {
            long first = BIGINT.getLong(sources, start);
            if (end == sources.getPositionCount() || BIGINT.getLong(sources, end) != first + end - start) {
                String input = open.inputs.computeIfAbsent(Sources.file(first), (IntFunction<String>) Integer::toString);
                open.moves.add(input, Sources.position(first), end - start);
                start = end;
            }
        }
    }

    long openFileSize()
    {
        return open == null ? 0 : open.writer.size();
    }

    void closeFile()
    {
        if (open != null) {
            AddFile file = open.writer.finish();
            RowMoves.Output moves = open.moves.finish(context.store(), file.file().path(), context::onCreate);
            finished.add(new RewriteReport.Written(open.slice, file.file(), file.stats(), open.rows, moves));
            finishedBytes += moves.runs().remaining();
            open = null;
        }
    }

    List<RewriteReport.Written> finish()
    {
        closeFile();
        return finished;
    }

    long retainedBytes()
    {
        return finishedBytes + (open == null ? 0 : open.writer.retainedBytes() + open.moves.retainedBytes());
    }

    void abort()
    {
        if (open != null) {
            open.writer.abort();
        }
        CreatedFiles.deleteQuietly(context.store(), context.createdFiles());
    }
}
