package dev.silt.plugin.write;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.silt.merge.sink.Fragment;
import dev.silt.merge.sink.WriteMetrics;
import dev.silt.merge.sink.WriteResult;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.FileTotals;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.table.OpenTable;
import dev.silt.split.Scan;
import dev.silt.split.ScanRead;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A DELETE that covers whole files, which takes only the log. The change feed reads a removed file as deleted rows.
 */
record FileDeletes(RowCommit commit)
{
    /**
     * Returns the number of deleted rows, if the log tells it for every file.
     */
    OptionalLong delete(Operation operation, Scan scan)
    {
        if (commit.isRepeat()) {
            return OptionalLong.of(0);
        }
        OpenTable table = commit.table();
        TableStore store = table.store();
        table.definition().checkWritable(store);
        table.definition().checkRowsRemovable(store);
        List<FileGroup> groups = table.snapshot().files(store, new FileFilter(scan.enforced())).toList();
        FileTotals totals = FileTotals.of(store, CloseableIterator.of(groups));
        long now = System.currentTimeMillis();
        List<Action> removes = groups.stream().flatMap(group -> group.addFiles().stream()).<Action>map(file -> file.toRemove(now, true)).toList();
        Map<String, Long> metrics = WriteMetrics.of(Operation.DELETE, new Fragment.RowChanges(0, 0, totals.rows(), 0), removes);
        Operation described = operation.withMetrics(Maps.filterKeys(metrics, name -> totals.exact() || !name.equals(WriteMetrics.DELETED_ROWS)))
                .keepingRowIds(RowTracking.preservedBy(table.definition()).isPresent());
        commit.commit(described, ImmutableList.of(new ScanRead(scan.enforced())), removes, new WriteResult(ImmutableList.of()), Optional.empty());
        return totals.exact() ? OptionalLong.of(totals.rows()) : OptionalLong.empty();
    }
}
