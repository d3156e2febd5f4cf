package dev.silt.merge.sink;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.merge.file.RowWriter;
import dev.silt.merge.file.WriteContext;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.commit.FileCopier;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.split.FilePages;
import dev.silt.split.FileReader;
import io.trino.spi.Page;
import io.trino.spi.connector.SourcePage;
import org.roaringbitmap.RoaringBitmap;

import java.util.List;
import java.util.function.Consumer;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * Copies some rows of a file to a file of their own, which keeps the table's clustering.
 */
public record FileCopies(WriteContext context)
        implements FileCopier
{
    @Override
    public List<AddFile> copy(DataFile file, RoaringBitmap positions)
    {
        TableSchema schema = context.definition().schema();
        List<Column> tracking = RowTracking.preservedBy(context.definition()).map(RowTracking::columns).orElse(ImmutableList.of());
        FileReader reader = new FileReader(context.store(), schema.mapping(), ImmutableList.copyOf(Iterables.concat(schema.columns(), tracking)), context.options().parquetReader());
        RowWriter writer = new RowWriter(context, context.dataLayout(tracking));
        try {
            read(reader, file, positions, writer::write);
            return writer.finish();
        }
        catch (RuntimeException e) {
            writer.abort();
            throw e;
        }
    }

    static void read(FileReader reader, DataFile file, RoaringBitmap positions, Consumer<Page> consumer)
    {
        try (FilePages pages = reader.openPositions(file, positions, newSimpleAggregatedMemoryContext())) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                consumer.accept(page.getPage());
            }
        }
    }
}
