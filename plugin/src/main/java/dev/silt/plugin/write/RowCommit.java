package dev.silt.plugin.write;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.silt.merge.sink.WriteResult;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.SetTransaction;
import dev.silt.metadata.commit.AlreadyCommittedException;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Resolution;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.WriteHandle;
import dev.silt.split.ScanRead;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;
import java.util.Optional;

/**
 * The commit of one INSERT, DELETE, UPDATE or MERGE.
 *
 * @param batch when present, the statement takes effect at most once
 */
record RowCommit(ConnectorSession session, OpenTable table, TableWrites.Parts parts, Optional<SetTransaction> batch)
{
    RowCommit(ConnectorSession session, OpenTable table, TableWrites.Parts parts)
    {
        this(session, table, parts, SessionProperties.batch(session));
    }

    boolean isRepeat()
    {
        return batch.filter(known -> table.snapshot().state(table.store()).holds(known)).isPresent();
    }

    /**
     * @param written the files to delete unless the commit is made
     * @param handle the one that they were written with
     */
    void commit(Operation operation, List<ScanRead> reads, List<Action> changes, WriteResult written, Optional<WriteHandle> handle)
    {
        // A batch that changed nothing is recorded too, since it might change something if it ran again
        if (isRepeat() || (changes.isEmpty() && batch.isEmpty())) {
            return;
        }
        TableStore store = table.store();
        try {
            written.commit(store, () -> {
                TableDefinition definition = handle.filter(used -> !used.metadata().equals(table.definition().metadata())).map(used -> used.definition(store)).orElse(table.definition());
                List<Action> actions = Streams.<Action>concat(batch.stream(), written.identityMarks(store, definition).stream(), changes.stream()).toList();
                boolean onlyDeletes = operation.name().equals(Operation.DELETE) && reads.size() == 1;
                Resolution resolution = parts.resolutions().byRow(session, table, reads, onlyDeletes, handle.map(WriteHandle::metadataVersion).orElse(table.snapshot().version()));
                parts.transactions().commit(store, new Transaction(Optional.of(table.snapshot()), operation, Lists.transform(reads, ScanRead::filter), actions, resolution));
            });
        }
        catch (AlreadyCommittedException _) {
            // Its twin ran at the same time, and won
        }
    }
}
