package dev.silt.metadata.checkpoint;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.index.AddField;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.parquet.ParquetFile;
import dev.silt.metadata.parquet.ParquetScan;
import dev.silt.metadata.parquet.StoredField;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.JsonBlocks;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import io.airlift.units.DataSize;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static io.airlift.units.DataSize.Unit.KILOBYTE;
import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;

/**
 * One Parquet file of a checkpoint: the whole, a part or a sidecar.
 */
final class CheckpointPart
{
    private static final ParquetReaderOptions OPTIONS = ParquetReaderOptions.builder()
            .withMaxReadBlockRowCount(FileChunk.MAX_SIZE)
            .withSmallFileThreshold(DataSize.of(256, KILOBYTE))
            .withMaxMergeDistance(DataSize.of(256, KILOBYTE))
            .withMaxBufferSize(DataSize.of(4, MEGABYTE))
            .withMaxFooterReadSize(DataSize.of(256, MEGABYTE))
            .build();
    private static final long UNKNOWN_COUNT = Long.MAX_VALUE / 64;

    private final TableStore store;
    private final Location location;
    private final ParquetFile file;
    private final List<BlockMetadata> rowGroups;

    CheckpointPart(TableStore store, TrinoInputFile input)
    {
        this.store = store;
        this.location = input.location();
        try {
            this.file = ParquetFile.open(input, OPTIONS);
            this.rowGroups = file.rowGroups();
        }
        catch (IOException | RuntimeException e) {
            throw store.readError(DELTA_LAKE_INVALID_TABLE, location, e);
        }
    }

    /**
     * Reads the actions of some kinds. The footer says how many each row group has, so few rows are decoded for rare ones.
     */
    void forEach(List<Field> kinds, Consumer<Action> consumer)
    {
        for (BlockMetadata rowGroup : rowGroups) {
            List<Field> present = kinds.stream().filter(kind -> count(rowGroup, kind) > 0).toList();
            List<Type> types = present.stream().map(Field::type).toList();
            long remaining = present.stream().mapToLong(kind -> count(rowGroup, kind)).sum();
            try (CloseableIterator<List<Block>> batches = batches(rowGroup, present)) {
                while (remaining > 0 && batches.hasNext()) {
                    List<Block> blocks = batches.next();
                    for (int i = 0; i < blocks.size(); i++) {
                        for (int position : presentPositions(blocks.get(i))) {
                            consumer.accept(toAction(present.get(i), JsonBlocks.toJson(types.get(i), blocks.get(i), position)));
                            remaining--;
                        }
                    }
                }
            }
        }
    }

    /**
     * The {@code add} actions, as one source for each row group.
     */
    List<Supplier<CloseableIterator<FileChunk>>> chunkSources(boolean withStatistics)
    {
        return rowGroups.stream()
                .filter(rowGroup -> count(rowGroup, AddField.ROW) > 0)
                .<Supplier<CloseableIterator<FileChunk>>>map(rowGroup -> () -> chunks(rowGroup, withStatistics))
                .toList();
    }

    private CloseableIterator<FileChunk> chunks(BlockMetadata rowGroup, boolean withStatistics)
    {
        StoredField add = file.schema().child("add").orElseThrow();
        long withJson = count(rowGroup, add.child(AddField.STATS.field().name()));
        Predicate<Field> isEmpty = field -> add.child(field.name()).filter(stored -> isEmpty(rowGroup, stored)).isPresent();
        ParsedColumns parsed = new ParsedColumns(add, isEmpty, withStatistics, withJson != UNKNOWN_COUNT && withJson == count(rowGroup, AddField.ROW));
        // One thread decodes the pages of a row group, while another makes chunks of them
        return batches(rowGroup, ImmutableList.of(parsed.fieldToRead()))
                .pipe(batches -> ReadAhead.map(batches, 2, batch -> toChunk(batch.getFirst(), parsed)))
                .flatMap(chunk -> chunk.stream().toList());
    }

    private Optional<FileChunk> toChunk(Block rows, ParsedColumns parsed)
    {
        int[] positions = presentPositions(rows);
        if (positions.length == 0) {
            return Optional.empty();
        }
        try {
            Block adds = positions.length == rows.getPositionCount() ? rows : rows.getPositions(positions, 0, positions.length);
            return Optional.of(new FileChunk(store.root(), parsed.toAddFields(getRowFieldsFromBlock(adds))));
        }
        catch (IOException | RuntimeException e) {
            throw store.readError(DELTA_LAKE_INVALID_TABLE, location, e);
        }
    }

    private Action toAction(Field kind, JsonNode json)
    {
        try {
            return ActionJson.fromJson(kind.name(), json).orElseThrow();
        }
        catch (MalformedException e) {
            throw store.readError(DELTA_LAKE_INVALID_TABLE, location, e);
        }
    }

    private CloseableIterator<List<Block>> batches(BlockMetadata rowGroup, List<Field> fields)
    {
        ParquetScan scan = attempt(() -> file.scan(ImmutableList.of(rowGroup), fields, ColumnMapping.NONE, TupleDomain.all(), newSimpleAggregatedMemoryContext()));
        Runnable close = () -> attempt(() -> {
            scan.close();
            return null;
        });
        return CloseableIterator.of(new AbstractIterator<List<Block>>()
        {
            @Override
            protected List<Block> computeNext()
            {
                ParquetScan.Batch batch = attempt(scan::next);
                if (batch == null) {
                    close.run();
                    return endOfData();
                }
                return attempt(() -> IntStream.range(0, fields.size()).mapToObj(batch::field).toList());
            }
        }, close);
    }

    private <T> T attempt(Callable<T> read)
    {
        try {
            return read.call();
        }
        catch (Exception e) {
            throw store.readError(DELTA_LAKE_INVALID_TABLE, location, e);
        }
    }

    private long count(BlockMetadata rowGroup, Field kind)
    {
        Optional<StoredField> action = file.schema().child(kind.name());
        return action.isEmpty() ? 0 : count(rowGroup, action.get().child(kind.children().getFirst().name()));
    }

    private static long count(BlockMetadata rowGroup, Optional<StoredField> field)
    {
        return field.isEmpty() ? 0 : field.filter(leaf -> leaf.children().isEmpty())
                .flatMap(leaf -> ParquetFile.chunk(rowGroup, leaf.descriptor()))
                .filter(column -> column.getStatistics().isNumNullsSet())
                .map(column -> column.getValueCount() - column.getStatistics().getNumNulls())
                .orElse(UNKNOWN_COUNT);
    }

    /**
     * Whether a map has no entries, or a struct or a plain field only nulls. Most tables leave most fields of an action so.
     */
    private static boolean isEmpty(BlockMetadata rowGroup, StoredField field)
    {
        return field.children().isEmpty() ? count(rowGroup, Optional.of(field)) == 0 : field.children().stream().allMatch(child -> isEmpty(rowGroup, child));
    }

    private static int[] presentPositions(Block block)
    {
        IntStream all = IntStream.range(0, block.getPositionCount());
        return (block.mayHaveNull() ? all.filter(position -> !block.isNull(position)) : all).toArray();
    }
}
