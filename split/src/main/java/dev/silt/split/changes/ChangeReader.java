package dev.silt.split.changes;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.changes.FileChange;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.schema.ChangeColumns;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.FilePages;
import dev.silt.split.FileRange;
import dev.silt.split.FileReader;
import dev.silt.split.SplitPageSource;
import io.trino.filesystem.Location;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_BAD_DATA;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateTimeEncoding.packDateTimeWithZone;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Reads changed rows: a table's columns, and then {@link #CHANGE_COLUMNS}.
 */
public final class ChangeReader
{
    private static final Column CHANGE_TYPE = new Column(ChangeColumns.TYPE, Column.Role.DATA);
    private static final Block INSERT = writeNativeValue(VARCHAR, ChangeColumns.INSERT);
    private static final Block DELETE = writeNativeValue(VARCHAR, ChangeColumns.DELETE);

    public static final Map<String, Type> CHANGE_COLUMNS = ImmutableMap.of(CHANGE_TYPE.name(), VARCHAR, ChangeColumns.VERSION, BIGINT, ChangeColumns.TIMESTAMP, TIMESTAMP_TZ_MILLIS);

    private final TableStore store;
    private final ChangeSplit split;
    private final FileReader reader;

    public ChangeReader(TableStore store, TableSchema schema, ChangeSplit split, ParquetReaderOptions options)
    {
        this.store = store;
        this.split = split;
        List<Column> columns = new ArrayList<>(schema.columns());
        // A data file may have this column too, but there it means nothing
        if (split.origin().kind() == FileChange.Kind.RECORDED) {
            columns.add(CHANGE_TYPE);
        }
        this.reader = new FileReader(store, schema.mapping(), columns, options);
    }

    public ConnectorPageSource open(MemoryContext memory)
    {
        List<Part> parts = split.files().ranges().stream().flatMap(range -> parts(range).stream()).toList();
        return new SplitPageSource(parts, (part, fileMemory) -> new LabelledPages(part.opener().apply(fileMemory), part.labels()), memory);
    }

    private List<Part> parts(FileRange range)
    {
        Function<AggregatedMemoryContext, FilePages> liveRows = memory -> reader.open(withSize(range), TupleDomain.all(), memory);
        return switch (split.origin().kind()) {
            case RECORDED -> ImmutableList.of(part(liveRows));
            case ADDED -> ImmutableList.of(part(liveRows, INSERT));
            case REMOVED -> ImmutableList.of(part(liveRows, DELETE));
            case REVISED -> {
                DataFile file = range.file();
                RoaringBitmap before = DeletionVectors.read(store, file.withDeletionVector(split.previousVector()));
                RoaringBitmap after = DeletionVectors.read(store, file);
                yield Stream.concat(rowsAt(file, RoaringBitmap.andNot(after, before), DELETE), rowsAt(file, RoaringBitmap.andNot(before, after), INSERT)).toList();
            }
        };
    }

    private Stream<Part> rowsAt(DataFile file, RoaringBitmap positions, Block changeType)
    {
        return positions.isEmpty() ? Stream.empty() : Stream.of(part(memory -> reader.openPositions(file, positions, memory), changeType));
    }

    private Part part(Function<AggregatedMemoryContext, FilePages> opener, Block... changeType)
    {
        return new Part(opener, ImmutableList.<Block>builder()
                .add(changeType)
                .add(writeNativeValue(BIGINT, split.origin().version()))
                .add(writeNativeValue(TIMESTAMP_TZ_MILLIS, packDateTimeWithZone(split.origin().commitMillis(), UTC_KEY)))
                .build());
    }

    /**
     * A {@code remove} need not state its file's size.
     */
    private FileRange withSize(FileRange range)
    {
        DataFile file = range.file();
        if (file.size() > 0) {
            return range;
        }
        Location location = store.resolve(file.path());
        try {
            long size = store.fileSystem().newInputFile(location).length();
            return FileRange.whole(new DataFile(file.path(), size, file.modificationTime(), file.partitionValues()).withDeletionVector(file.deletionVector()));
        }
        catch (IOException e) {
            throw store.readError(DELTA_LAKE_BAD_DATA, location, e);
        }
    }

    /**
     * @param labels the values of the columns that the file does not have
     */
    private record Part(Function<AggregatedMemoryContext, FilePages> opener, List<Block> labels) {}

    private record LabelledPages(FilePages pages, List<Block> labels)
            implements FilePages
    {
        @Nullable
        @Override
        public SourcePage next()
        {
            SourcePage rows = pages.next();
            if (rows == null) {
                return null;
            }
            Page page = rows.getPage();
            for (Block label : labels) {
                page = page.appendColumn(RunLengthEncodedBlock.create(label, page.getPositionCount()));
            }
            return SourcePage.create(page);
        }

        @Override
        public void close()
        {
            pages.close();
        }
    }
}
