package dev.silt.plugin.catalog.unity;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.LogOwner;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.util.Map;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * The log of a table that the catalog has given a place and no name yet. It has at most version 0, which is written to storage.
 */
record StagedLog(TableStore store, UnityTable table)
        implements LogOwner
{
    @Override
    public String tableId()
    {
        return table.id();
    }

    @Override
    public Map<String, String> requiredProperties()
    {
        return table.required();
    }

    @Override
    public Ratified ratified()
    {
        Location first = LogFile.commitLocation(store.root(), 0);
        try {
            return new Ratified(store.fileSystem().newInputFile(first).exists() ? 0 : -1, ImmutableList.of());
        }
        catch (IOException e) {
            throw store.storageError("read " + first, e);
        }
    }

    @Override
    public Answer propose(StagedCommit commit, byte[] content)
    {
        throw notNamed();
    }

    @Override
    public void published(long version)
    {
        throw notNamed();
    }

    private TrinoException notNamed()
    {
        return store.error(NOT_SUPPORTED, "a new catalog-managed table must be created by one commit");
    }
}
