package dev.silt.merge.sink;

import dev.silt.merge.file.WriteContext;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.deletion.DeletionVectorWriter;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.split.MergeRow;
import org.roaringbitmap.RoaringBitmap;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Makes deletions durable: as deletion vectors where the table enables them, and else by copying the rows that stay.
 */
public final class DeleteWriter
{
    private final WriteContext context;
    private final DeletionVectorWriter vectors;

    /**
     * @param files the rewritten ones
     */
    record Result(List<Fragment.FileDeletion> deletions, List<AddFile> files, long copiedRows) {}

    DeleteWriter(WriteContext context)
    {
        this.context = context;
        this.vectors = new DeletionVectorWriter(context.store(), context::onCreate);
    }

    /**
     * The row id that a table's scans must produce for this class.
     */
    public static Column rowIdColumn(TableDefinition definition)
    {
        boolean readsFiles = !definition.isActive(TableFeature.DELETION_VECTORS) || definition.isActive(TableFeature.CHANGE_DATA_FEED);
        return MergeRow.column(readsFiles, RowTracking.preservedBy(definition).map(RowTracking::rowId));
    }

    Result write(List<DeletedRows.FileRows> files)
    {
        boolean useVectors = context.definition().isActive(TableFeature.DELETION_VECTORS);
        List<Fragment.FileDeletion> deletions = new ArrayList<>();
        List<DeletedRows.FileRows> toRewrite = new ArrayList<>();
        ReadAhead.map(files.iterator(), ReadAhead.REQUESTS, this::withEarlierDeletions, file -> file.target().deletionVector().isEmpty()).drain(file -> {
            MergeRow target = file.target();
            boolean rowsRemain = file.positions().getLongCardinality() < target.rowCount();
            deletions.add(new Fragment.FileDeletion(target.fileId(), target.rowCount(), rowsRemain && useVectors ? Optional.of(vectors.add(file.positions())) : Optional.empty()));
            if (rowsRemain && !useVectors) {
                toRewrite.add(file);
            }
        });
        vectors.flush();

        List<AddFile> rewritten = ReadAhead.map(toRewrite.iterator(), 2, this::rewrite).flatMap(added -> added).toList();
        long copied = toRewrite.stream().mapToLong(file -> file.target().rowCount() - file.positions().getLongCardinality()).sum();
        return new Result(deletions, rewritten, copied);
    }

    private DeletedRows.FileRows withEarlierDeletions(DeletedRows.FileRows file)
    {
        return file.target().deletionVector()
                .map(vector -> new DeletedRows.FileRows(file.target(), RoaringBitmap.or(file.positions(), DeletionVectors.read(context.store(), vector, "that is being changed")), file.updated()))
                .orElse(file);
    }

    private List<AddFile> rewrite(DeletedRows.FileRows file)
    {
        return new FileCopies(context).copy(file.target().file().orElseThrow(), RoaringBitmap.flip(file.positions(), 0, file.target().rowCount()));
    }
}
