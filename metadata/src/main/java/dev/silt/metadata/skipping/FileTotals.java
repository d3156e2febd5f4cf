package dev.silt.metadata.skipping;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.index.ChunkView;
import dev.silt.metadata.index.Derivations;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;

/**
 * Sums over files.
 *
 * @param rows the live rows, over the files that state a record count
 * @param uncountedBytes the size of the other files
 * @param exact whether {@code rows} is surely the number of rows in all of the files
 */
public record FileTotals(long files, long bytes, long rows, long uncountedBytes, long deletedRows, boolean exact)
        implements Derivations.Derived
{
    public static final FileTotals EMPTY = new FileTotals(0, 0, 0, 0, 0, true);

    public static FileTotals of(TableStore store, FileGroup group)
    {
        return group.derived().computeIfAbsent(FileTotals.class, FileTotals.class, () -> {
            RowCounts counts = ChunkStatistics.of(store, group.chunk(), ImmutableList.of()).counts();
            ChunkView view = new ChunkView(group.chunk());
            FileTotals totals = EMPTY;
            for (int position : group.positions()) {
                long size = view.size(position);
                long deleted = counts.deletedRows(position);
                long physical = counts.physicalRows(position);
                boolean exact = counts.liveRows(position) != RowCounts.UNKNOWN;
                totals = totals.plus(new FileTotals(1, size, Math.max(physical - deleted, 0), physical == RowCounts.UNKNOWN ? size : 0, deleted, exact));
            }
            return totals;
        });
    }

    public static FileTotals of(TableStore store, CloseableIterator<FileGroup> files)
    {
        return files.pipe(groups -> ReadAhead.map(groups, ReadAhead.PROCESSORS, group -> of(store, group), group -> group.derived().get(FileTotals.class, FileTotals.class) != null))
                .toList().stream()
                .reduce(EMPTY, FileTotals::plus);
    }

    public FileTotals plus(FileTotals other)
    {
        return new FileTotals(files + other.files, bytes + other.bytes, rows + other.rows, uncountedBytes + other.uncountedBytes, deletedRows + other.deletedRows, exact && other.exact);
    }

    @Override
    public long retainedBytes()
    {
        return 64;
    }
}
