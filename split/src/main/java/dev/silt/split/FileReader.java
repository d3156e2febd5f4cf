package dev.silt.split;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.deletion.Positions;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.parquet.ParquetFile;
import dev.silt.metadata.parquet.ParquetScan;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.ReadCache;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.predicate.TupleDomain;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.LongFunction;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_BAD_DATA;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * Opens data files for a fixed list of columns.
 */
public final class FileReader
{
    private final TableStore store;
    private final ColumnMapping mapping;
    private final List<Column> columns;
    private final ParquetReaderOptions options;
    private final Projection projection;
    private final ReadCache cache;

    // A vector's file has a random name, and is written once
    private record VectorIdentity(TableRoot root, DeletionVectorDescriptor vector) {}

    public FileReader(TableStore store, ColumnMapping mapping, List<Column> columns, ParquetReaderOptions options)
    {
        this(store, mapping, columns, options, ReadCache.NONE);
    }

    public FileReader(TableStore store, ColumnMapping mapping, List<Column> columns, ParquetReaderOptions options, ReadCache cache)
    {
        this.cache = cache;
        this.store = store;
        this.mapping = mapping;
        this.columns = ImmutableList.copyOf(columns);
        this.options = options;
        this.projection = new Projection(columns);
    }

    /**
     * The live rows of a range.
     *
     * @param filter lets data be skipped; rows that do not match may still be returned
     */
    public FilePages open(FileRange range, TupleDomain<Column> filter, AggregatedMemoryContext memory)
    {
        DataFile file = range.file();
        if (!matchesConstants(file, filter)) {
            return new ConstantPages(new Block[0], 0);
        }
        if (range.liveRows().isPresent()) {
            return new ConstantPages(columns.stream().map(column -> constant(column, file)).toArray(Block[]::new), range.liveRows().getAsLong());
        }
        // The vector and the footer are fetched side by side
        Future<RoaringBitmap> deleted = file.deletionVector().map(vector -> deletedRows(vector, file.path())).orElseGet(() -> completedFuture(new RoaringBitmap()));
        return open(range, filter, _ -> ReadAhead.await(deleted), memory);
    }

    /**
     * Exactly the rows at these physical positions, whether deleted or not.
     */
    public FilePages openPositions(DataFile file, RoaringBitmap positions, AggregatedMemoryContext memory)
    {
        return open(FileRange.whole(file), TupleDomain.all(), rowCount -> RoaringBitmap.flip(positions, 0, rowCount), memory);
    }

    private Future<RoaringBitmap> deletedRows(DeletionVectorDescriptor vector, String owner)
    {
        VectorIdentity identity = new VectorIdentity(store.root(), vector);
        return cache.find(identity, RoaringBitmap.class).map(CompletableFuture::completedFuture).orElseGet(() -> CompletableFuture.supplyAsync(() -> {
            RoaringBitmap positions = DeletionVectors.read(store, vector, owner);
            cache.put(identity, positions, positions.getLongSizeInBytes() + vector.pathOrInlineDv().length());
            return positions;
        }, ReadAhead.executor()));
    }

    private FilePages open(FileRange range, TupleDomain<Column> filter, LongFunction<RoaringBitmap> exclusions, AggregatedMemoryContext memory)
    {
        Location location = store.resolve(range.file().path());
        try {
            TrinoInputFile input = store.fileSystem().newInputFile(location, range.file().size(), Instant.ofEpochMilli(range.file().modificationTime()));
            ParquetFile parquet = ParquetFile.open(input, options, cache);
            long rowCount = parquet.rowCount();
            if (rowCount > Integer.MAX_VALUE) {
                throw store.error(NOT_SUPPORTED, "file %s has more rows than the limit of %s".formatted(location, Integer.MAX_VALUE));
            }
            RoaringBitmap excluded = exclusions.apply(rowCount);
            if (!excluded.isEmpty() && excluded.last() >= rowCount) {
                throw new MalformedException("it has %s rows, but its deletion vector names row %s".formatted(rowCount, excluded.last()));
            }
            List<BlockMetadata> rowGroups = parquet.rowGroups(range.start(), range.length()).stream()
                    .filter(group -> group.rowCount() > 0 && !Positions.containsRange(excluded, group.fileRowCountOffset(), group.rowCount()))
                    .toList();
            List<ColumnSource> sources = columns.stream().map(column -> source(column, range, rowCount)).toList();
            ParquetScan scan = parquet.scan(rowGroups, projection.fields(), mapping, filter.filter((column, _) -> column.role() == Column.Role.DATA), memory);
            return new ParquetPages(scan, sources, excluded, failure -> store.readError(DELTA_LAKE_BAD_DATA, location, failure));
        }
        catch (IOException | RuntimeException e) {
            throw store.readError(DELTA_LAKE_BAD_DATA, location, e);
        }
    }

    private ColumnSource source(Column column, FileRange range, long rowCount)
    {
        return switch (column.role()) {
            case DATA -> stored(column);
            case ROW_ID -> tracked(column, range.file(), range.file().baseRowId(), FilePage::physicalPositions);
            case ROW_COMMIT_VERSION -> tracked(column, range.file(), range.file().defaultRowCommitVersion(), page -> RunLengthEncodedBlock.create(BIGINT, 0L, page.getPositionCount()));
            case PARTITION, PATH, FILE_SIZE, FILE_MODIFIED_TIME -> {
                Block value = constant(column, range.file());
                yield page -> RunLengthEncodedBlock.create(value, page.getPositionCount());
            }
            case POSITION -> FilePage::physicalPositions;
            case CHANGE_VERSION, CHANGE_TIME -> throw new IllegalArgumentException("No file holds " + column);
            case MERGE_ROW -> {
                Block file = writeNativeValue(VARBINARY, MergeRow.encode(column, range, rowCount));
                List<ColumnSource> fields = Lists.newArrayList(page -> RunLengthEncodedBlock.create(file, page.getPositionCount()), FilePage::physicalPositions);
                MergeRow.rowIdOf(column).ifPresent(rowId -> fields.add(source(rowId, range, rowCount)));
                yield page -> RowBlock.fromFieldBlocks(page.getPositionCount(), fields.stream().map(field -> field.load(page)).toArray(Block[]::new));
            }
        };
    }

    private ColumnSource stored(Column column)
    {
        Function<ParquetScan.Batch, Block> reader = projection.reader(column);
        return page -> page.select(reader.apply(page.batch()));
    }

    /**
     * The value that the file stores for a row or, where that is null, the log's base plus the row's offset.
     */
    private ColumnSource tracked(Column column, DataFile file, OptionalLong base, ColumnSource offsets)
    {
        long first = base.orElseThrow(() -> store.error(DELTA_LAKE_INVALID_TABLE, "row tracking is enabled, but the log gives file %s no %s".formatted(file.path(), column.name())));
        ColumnSource materialized = stored(column);
        return page -> {
            Block stored = materialized.load(page);
            Block offset = offsets.load(page);
            long[] values = new long[page.getPositionCount()];
            Arrays.setAll(values, row -> stored.isNull(row) ? first + BIGINT.getLong(offset, row) : BIGINT.getLong(stored, row));
            return new LongArrayBlock(values.length, Optional.empty(), values);
        };
    }

    private Block constant(Column column, DataFile file)
    {
        return writeNativeValue(column.type(), column.valueIn(store, file));
    }

    // A dynamic filter may have arrived after the split was made
    private boolean matchesConstants(DataFile file, TupleDomain<Column> filter)
    {
        return !filter.isNone() && filter.getDomains().orElseThrow().entrySet().stream()
                .allMatch(entry -> !entry.getKey().constantInFile() || entry.getValue().includesNullableValue(entry.getKey().valueIn(store, file)));
    }
}
