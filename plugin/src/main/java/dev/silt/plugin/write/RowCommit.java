package dev.silt.plugin.write;

import com.google.common.collect.Streams;
import dev.silt.merge.sink.WriteResult;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.SetTransaction;
import dev.silt.metadata.commit.AlreadyCommittedException;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.table.OpenTable;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Optional;

/**
 * The commit of one INSERT, DELETE, UPDATE or MERGE.
 *
 * @param batch when present, the statement takes effect at most once
 */
record RowCommit(OpenTable table, Transactions transactions, Optional<SetTransaction> batch)
{
    RowCommit(ConnectorSession session, OpenTable table, Transactions transactions)
    {
        this(table, transactions, SessionProperties.batch(session));
    }

    boolean isRepeat()
    {
        return batch.filter(known -> table.snapshot().state(table.store()).holds(known)).isPresent();
    }

    /**
     * @param written the files to delete unless the commit is made
     */
    void commit(Operation operation, List<TupleDomain<Column>> reads, List<Action> changes, WriteResult written)
    {
        // A batch that changed nothing is recorded too, since it might change something if it ran again
        if (isRepeat() || (changes.isEmpty() && batch.isEmpty())) {
            return;
        }
        TableStore store = table.store();
        try {
            written.commit(store, () -> {
                List<Action> actions = Streams.<Action>concat(batch.stream(), written.identityMarks(store, table.definition()).stream(), changes.stream()).toList();
                transactions.commit(store, new Transaction(Optional.of(table.snapshot()), operation, reads, actions));
            });
        }
        catch (AlreadyCommittedException _) {
            // Its twin ran at the same time, and won
        }
    }
}
