package dev.silt.metadata.commit;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Optional;

/**
 * A change to a table: what it read, and its actions.
 *
 * @param snapshot absent when it creates the table
 * @param reads filters that together cover every row of this table that the change depends on
 */
public record Transaction(Optional<Snapshot> snapshot, Operation operation, List<TupleDomain<Column>> reads, List<Action> actions, Resolution resolution)
{
    public Transaction
    {
        reads = ImmutableList.copyOf(reads);
        actions = ImmutableList.copyOf(actions);
    }

    public Transaction(Optional<Snapshot> snapshot, Operation operation, List<TupleDomain<Column>> reads, List<Action> actions)
    {
        this(snapshot, operation, reads, actions, new Resolution.ByFile());
    }

    public static Transaction append(Snapshot snapshot, List<AddFile> files)
    {
        return new Transaction(Optional.of(snapshot), new Operation(Operation.WRITE), ImmutableList.of(), ImmutableList.copyOf(files));
    }

    public Transaction withResolution(Resolution other)
    {
        return new Transaction(snapshot, operation, reads, actions, other);
    }

    Transaction withActions(List<Action> others)
    {
        return new Transaction(snapshot, operation, reads, others, resolution);
    }

    public <T extends Action> List<T> actions(Class<T> kind)
    {
        return ImmutableList.copyOf(Iterables.filter(actions, kind));
    }

    /**
     * A MERGE that only inserts is never blind: it has read the table.
     */
    public boolean isBlindAppend()
    {
        return reads.isEmpty() && actions(RemoveFile.class).isEmpty() && actions(AddFile.class).stream().allMatch(AddFile::dataChange);
    }

    /**
     * What the table will be like after this change.
     */
    TableDefinition definitionAfter(TableStore store, Optional<Snapshot> latest)
    {
        Optional<TableDefinition> before = latest.map(Snapshot::definition);
        Optional<Protocol> protocol = actions(Protocol.class).stream().findFirst();
        Optional<Metadata> metadata = actions(Metadata.class).stream().findFirst();
        if (protocol.isEmpty() && metadata.isEmpty()) {
            return before.orElseThrow();
        }
        return TableDefinition.of(store, protocol.orElseGet(() -> before.orElseThrow().protocol()), metadata.orElseGet(() -> before.orElseThrow().metadata()));
    }
}
