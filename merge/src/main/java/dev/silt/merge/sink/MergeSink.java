package dev.silt.merge.sink;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.merge.file.FileLayout;
import dev.silt.merge.file.RowWriter;
import dev.silt.merge.file.WriteContext;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.storage.ReadAhead;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorPageSink;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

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
    private final int columnCount;
    private final NullChecks checks;
    private final RowWriter rows;
    private final DeletedRows deletedRows = new DeletedRows();
    private Fragment.RowChanges changes = Fragment.RowChanges.NONE;
    private CompletableFuture<Fragment> finishing = completedFuture(null);

    public MergeSink(WriteContext context)
    {
        this.context = context;
        this.columnCount = context.definition().schema().fields().size();
        this.checks = new NullChecks(context.store(), context.definition().schema());
        this.rows = new RowWriter(context, FileLayout.of(context.definition()));
    }

    @Override
    public CompletableFuture<?> appendPage(Page page)
    {
        insert(page);
        changes = changes.plus(new Fragment.RowChanges(page.getPositionCount(), 0, 0, 0));
        return NOT_BLOCKED;
    }

    /**
     * The channels are the table's columns, the operation, the case number and the row id.
     */
    @Override
    public void storeMergedRows(Page page)
    {
        Block operations = page.getBlock(columnCount);
        int[] inserts = new int[page.getPositionCount()];
        int[] deletes = new int[page.getPositionCount()];
        int insertCount = 0;
        int deleteCount = 0;
        int[] counts = new int[UPDATE_DELETE_OPERATION_NUMBER + 1];
        for (int position = 0; position < page.getPositionCount(); position++) {
            int operation = TINYINT.getByte(operations, position);
            counts[operation]++;
            switch (operation) {
                case INSERT_OPERATION_NUMBER, UPDATE_INSERT_OPERATION_NUMBER -> inserts[insertCount++] = position;
                case DELETE_OPERATION_NUMBER, UPDATE_DELETE_OPERATION_NUMBER -> deletes[deleteCount++] = position;
                default -> throw new IllegalArgumentException("Unexpected merge operation: " + operation);
            }
        }
        changes = changes.plus(new Fragment.RowChanges(counts[INSERT_OPERATION_NUMBER], counts[UPDATE_INSERT_OPERATION_NUMBER], counts[DELETE_OPERATION_NUMBER], 0));
        deletedRows.add(page.getBlock(columnCount + 2), deletes, deleteCount);
        if (insertCount > 0) {
            Page data = page.getColumns(IntStream.range(0, columnCount).toArray());
            insert(insertCount == page.getPositionCount() ? data : data.copyPositions(inserts, 0, insertCount));
        }
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish()
    {
        // Data files and deletions go to storage side by side
        CompletableFuture<List<AddFile>> files = CompletableFuture.supplyAsync(rows::finish, ReadAhead.executor());
        CompletableFuture<DeleteWriter.Result> deletes = CompletableFuture.supplyAsync(() -> new DeleteWriter(context).write(deletedRows.files()), ReadAhead.executor());
        finishing = files.thenCombine(deletes, (added, deleted) -> new Fragment(
                new String(ActionJson.write(Iterables.concat(added, deleted.files())), UTF_8),
                deleted.deletions(),
                context.createdFiles(),
                changes.plus(new Fragment.RowChanges(0, 0, 0, deleted.copiedRows()))));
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
        var _ = finishing.whenComplete((_, _) -> {
            rows.abort();
            WriteResult.deleteQuietly(context.store(), context.createdFiles());
        });
    }

    @Override
    public long getCompletedBytes()
    {
        return context.writtenBytes().get();
    }

    @Override
    public long getMemoryUsage()
    {
        return rows.retainedBytes();
    }

    private void insert(Page page)
    {
        try {
            checks.check(page);
            rows.write(page);
        }
        catch (RuntimeException e) {
            abort();
            throw e;
        }
    }
}
