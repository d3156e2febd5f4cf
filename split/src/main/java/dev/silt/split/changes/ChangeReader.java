package dev.silt.split.changes;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.changes.FileChange;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.schema.ChangeColumns;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.FilePages;
import dev.silt.split.FileRange;
import dev.silt.split.FileReader;
import dev.silt.split.SplitPageSource;
import io.trino.filesystem.Location;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import jakarta.annotation.Nullable;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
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
 * Reads changed rows: any of a table's columns and of {@link #CHANGE_COLUMNS}.
 */
public final class ChangeReader
{
    private static final Column CHANGE_TYPE = new Column(ChangeColumns.TYPE, Column.Role.DATA);
    private static final Block INSERT = writeNativeValue(VARCHAR, ChangeColumns.INSERT);
    private static final Block DELETE = writeNativeValue(VARCHAR, ChangeColumns.DELETE);

    public static final List<Column> CHANGE_COLUMNS = ImmutableList.of(
            CHANGE_TYPE,
            Column.hidden(ChangeColumns.VERSION, "long", Column.Role.CHANGE_VERSION),
            Column.hidden(ChangeColumns.TIMESTAMP, "timestamp", Column.Role.CHANGE_TIME));

    private final TableStore store;
    private final ChangeSplit split;
    private final List<Column> columns;
    private final List<Column> stored;
    private final FileReader reader;

    /**
     * @param readers makes a reader of some columns
     */
    public ChangeReader(TableStore store, List<Column> columns, ChangeSplit split, Function<List<Column>, FileReader> readers)
    {
        this.store = store;
        this.split = split;
        this.columns = columns;
        // A data file may have a column for the type too, but there it means nothing
        boolean typeIsStored = split.origin().kind() == FileChange.Kind.RECORDED;
        this.stored = columns.stream().filter(column -> !CHANGE_COLUMNS.contains(column) || (typeIsStored && column.equals(CHANGE_TYPE))).toList();
        this.reader = readers.apply(stored);
    }

    public ConnectorPageSource open(MemoryContext memory)
    {
        List<Part> parts = split.files().ranges().stream().flatMap(range -> parts(range).stream()).toList();
        return new SplitPageSource(parts, (part, fileMemory) -> new LabelledPages(part.opener().apply(fileMemory), part.changeType()), memory);
    }

    private List<Part> parts(FileRange range)
    {
        Function<AggregatedMemoryContext, FilePages> liveRows = memory -> reader.open(withSize(range), TupleDomain.all(), memory);
        return switch (split.origin().kind()) {
            case RECORDED -> ImmutableList.of(new Part(liveRows, Optional.empty()));
            case ADDED -> ImmutableList.of(new Part(liveRows, Optional.of(INSERT)));
            case REMOVED -> ImmutableList.of(new Part(liveRows, Optional.of(DELETE)));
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
        return positions.isEmpty() ? Stream.empty() : Stream.of(new Part(memory -> reader.openPositions(file, positions, memory), Optional.of(changeType)));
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
     * @param changeType absent if the file has it for each row
     */
    private record Part(Function<AggregatedMemoryContext, FilePages> opener, Optional<Block> changeType) {}

    private final class LabelledPages
            implements FilePages
    {
        private final FilePages pages;
        private final Optional<Block> changeType;

        LabelledPages(FilePages pages, Optional<Block> changeType)
        {
            this.pages = pages;
            this.changeType = changeType;
        }

        @Nullable
        @Override
        public SourcePage next()
        {
            SourcePage rows = pages.next();
            if (rows == null) {
                return null;
            }
            Block[] blocks = new Block[columns.size()];
            for (int channel = 0, next = 0; channel < blocks.length; channel++) {
                Column column = columns.get(channel);
                blocks[channel] = next < stored.size() && stored.get(next).equals(column) ? rows.getBlock(next++) : RunLengthEncodedBlock.create(label(column), rows.getPositionCount());
            }
            return SourcePage.create(new Page(rows.getPositionCount(), blocks));
        }

        private Block label(Column column)
        {
            return switch (column.role()) {
                case CHANGE_VERSION -> writeNativeValue(BIGINT, split.origin().version());
                case CHANGE_TIME -> writeNativeValue(TIMESTAMP_TZ_MILLIS, packDateTimeWithZone(split.origin().commitMillis(), UTC_KEY));
                default -> changeType.orElseThrow();
            };
        }

        @Override
        public long readBytes()
        {
            return pages.readBytes();
        }

        @Override
        public long readNanos()
        {
            return pages.readNanos();
        }

        @Override
        public void close()
        {
            pages.close();
        }
    }
}
