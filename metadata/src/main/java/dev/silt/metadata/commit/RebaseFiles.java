package dev.silt.metadata.commit;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.deletion.DeletionVectorWriter;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.storage.TableStore;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Writes the files that a rebase needs, and deletes those that no commit will name.
 */
final class RebaseFiles
{
    private static final Logger log = Logger.get(RebaseFiles.class);

    private final TableStore store;
    private final TableDefinition definition;
    private final DeletionVectorWriter vectors;
    private final Set<Location> created = new HashSet<>();
    private final Set<Location> superseded = new HashSet<>();

    RebaseFiles(TableStore store, TableDefinition definition)
    {
        this.store = store;
        this.definition = definition;
        this.vectors = new DeletionVectorWriter(store, created::add);
    }

    TableDefinition definition()
    {
        return definition;
    }

    boolean usesVectors()
    {
        return definition.isActive(TableFeature.DELETION_VECTORS);
    }

    /**
     * What holds the rest of a file's rows, once {@link #flush} has returned.
     *
     * @param deleted all of its deleted rows
     */
    List<AddFile> without(AddFile file, long rowCount, RoaringBitmap deleted, FileCopier copier)
    {
        RoaringBitmap rest = RoaringBitmap.andNot(RoaringBitmap.bitmapOfRange(0, rowCount), deleted);
        if (rest.isEmpty()) {
            return ImmutableList.of();
        }
        if (usesVectors()) {
            return ImmutableList.of(file.withDeletionVector(vectors.add(RoaringBitmap.flip(rest, 0, rowCount)), rowCount));
        }
        // The output of a compaction stores all its row ids, and gets a base only when it is committed
        List<AddFile> copies = copier.copy(file.file().baseRowId().isPresent() ? file.file() : file.file().withRowTracking(0, 0), rest);
        copies.forEach(copy -> created.add(store.resolve(copy.file().path())));
        return copies;
    }

    void flush()
    {
        vectors.flush();
    }

    /**
     * Marks a data file that the transaction wrote.
     */
    void supersede(DataFile file)
    {
        superseded.add(store.resolve(file.path()));
    }

    /**
     * Marks a vector that the transaction wrote.
     */
    void supersedeVector(DataFile file)
    {
        vectorLocation(file).ifPresent(superseded::add);
    }

    /**
     * Not for an unknown outcome.
     *
     * @param committed absent if the transaction failed, and then the files that it came with are left to its maker
     */
    void cleanUp(Optional<Transaction> committed)
    {
        Set<Location> unused = new HashSet<>(created);
        if (committed.isPresent() && !(created.isEmpty() && superseded.isEmpty())) {
            unused.addAll(superseded);
            for (AddFile add : committed.get().actions(AddFile.class)) {
                unused.remove(store.resolve(add.file().path()));
                vectorLocation(add.file()).ifPresent(unused::remove);
            }
        }
        try {
            if (!unused.isEmpty()) {
                store.fileSystem().deleteFiles(unused);
            }
        }
        catch (IOException | RuntimeException e) {
            log.warn(e, "Cannot delete unused files of %s", store.name());
        }
    }

    private Optional<Location> vectorLocation(DataFile file)
    {
        return file.deletionVector().flatMap(vector -> DeletionVectors.location(store, vector));
    }
}
