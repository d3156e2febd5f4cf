package dev.silt.merge.sink;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Booleans;
import dev.silt.merge.file.RowWriter;
import dev.silt.merge.file.WriteContext;
import dev.silt.merge.rules.RowRules;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.ChangeFile;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.ChangeColumns;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.split.MergeRow;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorPageSink;
import it.unimi.dsi.fastutil.ints.IntArrayList;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.TinyintType.TINYINT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * Streams changed rows into new files and deleted positions into bitmaps. An INSERT is a MERGE that deletes nothing.
 */
public final class MergeSink
        implements ConnectorMergeSink, ConnectorPageSink
{
    private final WriteContext context;
    private final int[] dataChannels;
    private final IdentityValues identities;
    private final Supplier<RowRules> rules;
    private final boolean[] isCarried;
    private final boolean merging;
    private final boolean keepsRowIds;
    private final RowWriter rows;
    private final Optional<ChangeWriter> changeFeed;
    private final Rollback rollback;
    private final DeletedRows deletedRows = new DeletedRows();
    private Fragment.RowChanges changes = Fragment.RowChanges.NONE;
    private boolean isDeleteStatement;
    private long expectedBytes;
    private CompletableFuture<Fragment> finishing = completedFuture(null);

    private MergeSink(WriteContext context, Supplier<IdentityLane> lane, boolean merging, Set<String> updatedColumns)
    {
        TableDefinition definition = context.definition();
        List<Column> rowId = RowTracking.preservedBy(definition).filter(_ -> !updatedColumns.isEmpty()).map(RowTracking::rowId).stream().toList();
        this.context = context;
        this.dataChannels = IntStream.range(0, definition.schema().fields().size()).toArray();
        this.identities = new IdentityValues(context, lane);
        // A DELETE has no use for them, so an expression that we cannot evaluate does not stop it
        this.rules = Suppliers.memoize(() -> new RowRules(context.store(), definition));
        this.isCarried = Booleans.toArray(Lists.transform(definition.schema().fields(), field -> !updatedColumns.contains(field.name())));
        this.merging = merging;
        this.keepsRowIds = !rowId.isEmpty();
        this.rows = new RowWriter(context, context.dataLayout(rowId));
        // Readers take the changes of a plain INSERT from its data files
        this.changeFeed = merging && definition.isActive(TableFeature.CHANGE_DATA_FEED) ? Optional.of(new ChangeWriter(context)) : Optional.empty();
        this.rollback = new Rollback(this, context, rows, changeFeed);
    }

    public static ConnectorPageSink forInsert(WriteContext context, Supplier<IdentityLane> lane)
    {
        return new MergeSink(context, lane, false, ImmutableSet.of());
    }

    /**
     * A sink for DELETE, UPDATE or MERGE.
     *
     * @param updatedColumns those that any clause of the statement sets
     */
    public static ConnectorMergeSink forMerge(WriteContext context, Supplier<IdentityLane> lane, Set<String> updatedColumns)
    {
        return new MergeSink(context, lane, true, updatedColumns);
    }

    @Override
    public CompletableFuture<?> appendPage(Page page)
    {
        abortOnFailure(() -> insert(page));
        return NOT_BLOCKED;
    }

    /**
     * The channels are the table's columns, the operation, the case number and the row id.
     */
    @Override
    public void storeMergedRows(Page page)
    {
        Block operations = page.getBlock(dataChannels.length);
        Block rowIds = page.getBlock(dataChannels.length + 2);
        IntArrayList inserts = new IntArrayList();
        IntArrayList deletes = new IntArrayList();
        IntArrayList newImages = new IntArrayList();
        IntArrayList oldImages = new IntArrayList();
        for (int position = 0; position < page.getPositionCount(); position++) {
            switch (TINYINT.getByte(operations, position)) {
                case INSERT_OPERATION_NUMBER -> inserts.add(position);
                case DELETE_OPERATION_NUMBER -> deletes.add(position);
                case UPDATE_INSERT_OPERATION_NUMBER -> newImages.add(position);
                case UPDATE_DELETE_OPERATION_NUMBER -> oldImages.add(position);
                default -> throw new IllegalArgumentException("Unexpected merge operation: " + TINYINT.getByte(operations, position));
            }
        }
        abortOnFailure(() -> {
            if (!deletes.isEmpty()) {
                context.definition().checkRowsRemovable(context.store());
                // The engine gives the rows that a MERGE deletes the case -1
                isDeleteStatement = INTEGER.getInt(page.getBlock(dataChannels.length + 1), deletes.getInt(0)) >= 0;
                changes = changes.plus(new Fragment.RowChanges(0, 0, deletes.size(), 0));
            }
            deletedRows.add(rowIds, deletes, false);
            deletedRows.add(rowIds, oldImages, true);
            Page data = page.getColumns(dataChannels);
            if (!inserts.isEmpty()) {
                insert(select(data, inserts));
            }
            if (!newImages.isEmpty()) {
                update(select(data, newImages), () -> getRowFieldsFromBlock(rowIds).get(MergeRow.ROW_ID_FIELD).copyPositions(newImages.elements(), 0, newImages.size()));
            }
        });
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish()
    {
        rollback.disarm();
        // The engine asks a merge sink for its bytes only once, right after this call returns
        expectedBytes = merging ? context.writtenBytes().get() + rows.unwrittenBytes() : 0;
        // Data files, change files and deletions go to storage side by side
        List<DeletedRows.FileRows> deleted = deletedRows.files();
        CompletableFuture<List<AddFile>> files = CompletableFuture.supplyAsync(rows::finish, ReadAhead.executor());
        CompletableFuture<List<ChangeFile>> changeFiles = changeFeed
                .map(feed -> CompletableFuture.supplyAsync(() -> feed.finish(deleted), ReadAhead.executor()))
                .orElse(completedFuture(ImmutableList.of()));
        CompletableFuture<DeleteWriter.Result> deletes = CompletableFuture.supplyAsync(() -> new DeleteWriter(context).write(deleted), ReadAhead.executor());
        finishing = CompletableFuture.allOf(files, changeFiles, deletes).thenApply(_ -> new Fragment(
                new String(ActionJson.write(Iterables.concat(files.resultNow(), deletes.resultNow().files(), changeFiles.resultNow())), UTF_8),
                deletes.resultNow().deletions(),
                context.createdFiles(),
                changes.plus(new Fragment.RowChanges(0, 0, 0, deletes.resultNow().copiedRows())),
                isDeleteStatement,
                identities.used()));
        CompletableFuture<Collection<Slice>> result = ReadAhead.detached(finishing.thenApply(fragment -> ImmutableList.of(fragment.encode())));
        // The engine never aborts a merge sink; at most it cancels this future
        var _ = result.exceptionally(_ -> {
            abort();
            return null;
        });
        return result;
    }

    @Override
    public void abort()
    {
        var _ = finishing.whenComplete((_, _) -> rollback.run());
    }

    @Override
    public void closeIdleWriters()
    {
        abortOnFailure(rows::closeIdleFiles);
    }

    @Override
    public long getCompletedBytes()
    {
        return Math.max(context.writtenBytes().get(), expectedBytes);
    }

    @Override
    public long getMemoryUsage()
    {
        return rows.retainedBytes();
    }

    private void insert(Page given)
    {
        Page page = rules.get().apply(identities.fill(given, true));
        write(page, () -> RunLengthEncodedBlock.create(BIGINT, null, page.getPositionCount()), ChangeColumns.INSERT);
        changes = changes.plus(new Fragment.RowChanges(page.getPositionCount(), 0, 0, 0));
    }

    private void update(Page given, Supplier<Block> rowIds)
    {
        Page page = rules.get().apply(identities.fill(given, false), (_, channel) -> isCarried[channel]);
        write(page, rowIds, ChangeColumns.POST_IMAGE);
        changes = changes.plus(new Fragment.RowChanges(0, page.getPositionCount(), 0, 0));
    }

    private void write(Page page, Supplier<Block> rowIds, Slice changeType)
    {
        rows.write(keepsRowIds ? page.appendColumn(rowIds.get()) : page);
        changeFeed.ifPresent(feed -> feed.write(page, changeType));
    }

    private static Page select(Page page, IntArrayList positions)
    {
        return positions.size() == page.getPositionCount() ? page : page.copyPositions(positions.elements(), 0, positions.size());
    }

    private void abortOnFailure(Runnable work)
    {
        try {
            work.run();
        }
        catch (RuntimeException e) {
            abort();
            throw e;
        }
    }
}
