package dev.silt.merge.sink;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.commit.CommitStateUnknownException;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.ReadLog;
import io.airlift.log.Logger;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * The fragments of all sinks of one statement, on the coordinator.
 */
public final class WriteResult
{
    private static final Logger log = Logger.get(WriteResult.class);

    private final List<Fragment> fragments;

    public WriteResult(Collection<Slice> encoded)
    {
        fragments = encoded.stream().map(Fragment::decode).collect(toImmutableList());
    }

    public Fragment.RowChanges rows()
    {
        return fragments.stream().map(Fragment::rows).reduce(Fragment.RowChanges.NONE, Fragment.RowChanges::plus);
    }

    /**
     * The file actions of the commit.
     *
     * @param readLog knows the files that the deletions refer to
     */
    public List<Action> actions(ReadLog readLog)
    {
        // Fails if two sinks deleted from one file, since either's vector would bring back the other's rows
        Map<Integer, Fragment.FileDeletion> deletions = Maps.uniqueIndex(fragments.stream().flatMap(fragment -> fragment.deletions().stream()).toList(), Fragment.FileDeletion::fileId);
        long now = System.currentTimeMillis();
        ImmutableList.Builder<Action> actions = ImmutableList.builder();
        readLog.files(deletions.keySet()).forEach((id, file) -> {
            Fragment.FileDeletion deletion = deletions.get(id);
            actions.add(file.toRemove(now, true));
            deletion.vector().ifPresent(vector -> actions.add(file.withDeletionVector(vector, deletion.rowCount())));
        });
        fragments.forEach(fragment -> actions.addAll(fragment.parseActions()));
        return actions.build();
    }

    /**
     * Runs the commit. If it surely failed, the files that the sinks created are deleted, and no others.
     */
    public void commit(TableStore store, Runnable commit)
    {
        try {
            commit.run();
        }
        catch (CommitStateUnknownException e) {
            throw e;
        }
        catch (TrinoException e) {
            deleteQuietly(store, fragments.stream().flatMap(fragment -> fragment.createdFiles().stream()).toList());
            throw e;
        }
    }

    static void deleteQuietly(TableStore store, List<String> files)
    {
        try {
            store.fileSystem().deleteFiles(Lists.transform(files, Location::of));
        }
        catch (IOException | RuntimeException e) {
            log.warn(e, "Cannot delete the files of a failed write to %s", store.name());
        }
    }
}
