package dev.silt.merge.file;

import com.google.common.collect.Lists;
import dev.silt.metadata.commit.CommitStateUnknownException;
import dev.silt.metadata.storage.TableStore;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/**
 * Removes the files that a write made in vain.
 */
public final class CreatedFiles
{
    private static final Logger log = Logger.get(CreatedFiles.class);

    private CreatedFiles() {}

    /**
     * Runs the commit. If it surely failed, these files are deleted, and no others.
     */
    public static <T> T deleteUnlessCommitted(TableStore store, List<String> files, Supplier<T> commit)
    {
        try {
            return commit.get();
        }
        catch (CommitStateUnknownException e) {
            throw e;
        }
        catch (TrinoException e) {
            deleteQuietly(store, files);
            throw e;
        }
    }

    public static void deleteQuietly(TableStore store, List<String> files)
    {
        try {
            store.fileSystem().deleteFiles(Lists.transform(files, Location::of));
        }
        catch (IOException | RuntimeException e) {
            log.warn(e, "Cannot delete files that a write to %s no longer needs", store.name());
        }
    }
}
