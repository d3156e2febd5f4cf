package dev.silt.merge.sink;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.silt.merge.file.CreatedFiles;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.feature.IdentityColumn;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.ReadLog;
import io.airlift.slice.Slice;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_BAD_WRITE;

/**
 * The fragments of all sinks of one statement, on the coordinator.
 */
public final class WriteResult
{
    private final List<Fragment> fragments;

    public WriteResult(Collection<Slice> encoded)
    {
        fragments = encoded.stream().map(Fragment::decode).collect(toImmutableList());
    }

    public Fragment.RowChanges rows()
    {
        return fragments.stream().map(Fragment::rows).reduce(Fragment.RowChanges.NONE, Fragment.RowChanges::plus);
    }

    public boolean isFromDelete()
    {
        return fragments.stream().anyMatch(Fragment::fromDelete);
    }

    /**
     * The table's metadata with new high-water marks, if the sinks generated identity values.
     */
    public Optional<Metadata> identityMarks(TableStore store, TableDefinition definition)
    {
        Map<Integer, String> lanes = new HashMap<>();
        Map<String, Long> marks = new HashMap<>();
        Map<String, IdentityColumn> columns = Maps.uniqueIndex(IdentityColumn.of(definition), IdentityColumn::name);
        for (Fragment.Identities used : fragments.stream().flatMap(fragment -> fragment.identities().stream()).toList()) {
            if (!lanes.computeIfAbsent(used.lane(), _ -> used.laneId()).equals(used.laneId())) {
                throw store.error(DELTA_LAKE_BAD_WRITE, "a server lost count of the identity values that it had generated; nothing was written, so run the statement again");
            }
            used.lastValues().forEach((name, value) -> marks.merge(name, value, columns.get(name)::later));
        }
        return marks.isEmpty() ? Optional.empty() : Optional.of(IdentityColumn.withHighWaterMarks(definition, marks));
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
        CreatedFiles.deleteUnlessCommitted(store, fragments.stream().flatMap(fragment -> fragment.createdFiles().stream()).toList(), () -> {
            commit.run();
            return this;
        });
    }
}
