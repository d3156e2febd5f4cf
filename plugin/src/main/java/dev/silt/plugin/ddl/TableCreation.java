package dev.silt.plugin.ddl;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.silt.merge.sink.WriteResult;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.evolution.TableDraft;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.table.Operations;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TableStores;
import dev.silt.plugin.table.TransactionTables;
import dev.silt.plugin.table.WriteHandle;
import dev.silt.split.ReadLog;
import io.airlift.slice.Slice;
import io.trino.filesystem.FileIterator;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;

import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.toCollection;

/**
 * The coordinator's part of CREATE [OR REPLACE] TABLE [AS], for one transaction.
 */
public final class TableCreation
{
    private final TransactionTables tables;
    private final TableStores stores;
    private final TableLifecycle lifecycle;
    private final TableProperties properties;
    private final Transactions transactions;
    private final Map<TableRoot, TableDraft> begun = new ConcurrentHashMap<>();

    public TableCreation(TransactionTables tables, TableStores stores, TableLifecycle lifecycle, TableProperties properties, Transactions transactions)
    {
        this.tables = tables;
        this.stores = stores;
        this.lifecycle = lifecycle;
        this.properties = properties;
        this.transactions = transactions;
    }

    public static List<String> partitionColumns(ConnectorTableMetadata table)
    {
        List<String> names = TableProperties.list(table.getProperties().get(TableProperties.PARTITIONED_BY)).stream().map(name -> name.toLowerCase(ENGLISH)).toList();
        List<String> columns = Lists.transform(table.getColumns(), ColumnMetadata::getName);
        for (String name : names) {
            if (!columns.contains(name) || Collections.frequency(names, name) > 1) {
                throw new TrinoException(INVALID_TABLE_PROPERTY,
                        "%s of table %s must name each column at most once, and only its columns: %s; to partition by an expression, add a column with generated_as"
                        .formatted(TableProperties.PARTITIONED_BY, table.getTable(), name));
            }
        }
        if (names.size() == columns.size()) {
            throw new TrinoException(INVALID_TABLE_PROPERTY, "Table %s cannot be partitioned by all of its columns; leave at least one out".formatted(table.getTable()));
        }
        return names;
    }

    public WriteHandle begin(ConnectorSession session, ConnectorTableMetadata metadata, boolean replace)
    {
        Optional<SiltTableHandle> replaced = replace ? tables.find(session, metadata.getTable()).map(SiltTableHandle::from) : Optional.empty();
        CatalogTable table = replaced.map(SiltTableHandle::table).orElseGet(() -> lifecycle.plan(session, metadata));
        TableStore store = stores.open(session, table);
        if (TableProperties.location(metadata.getProperties(), INVALID_TABLE_PROPERTY).filter(root -> !root.equals(table.root())).isPresent()) {
            throw store.error(INVALID_TABLE_PROPERTY, "it is at %s, and replacing it cannot change its location; leave location out, or drop the table first".formatted(table.root()));
        }
        TableDraft draft = TableDraft.creating(
                store,
                replaced.map(handle -> tables.open(session, handle).snapshot()),
                metadata.getColumns().stream().map(column -> ColumnProperties.toField(session, store, column)).toList(),
                partitionColumns(metadata));
        draft.setDescription(metadata.getComment());
        RequiredProperties.apply(draft, properties.apply(draft, Maps.transformValues(metadata.getProperties(), Optional::of)));
        begun.put(table.root(), draft);
        return WriteHandle.of(table, draft.define(), replaced).withDomains(draft.clustering().stream().toList());
    }

    /**
     * Commits the table that was begun.
     *
     * @param asSelect the fragments of CREATE TABLE AS
     */
    public void finish(ConnectorSession session, WriteHandle handle, Optional<Collection<Slice>> asSelect)
    {
        TableDraft draft = begun.remove(handle.table().root());
        boolean replaces = handle.source().isPresent();
        Operation operation = Operations.of(session, (replaces ? "CREATE OR REPLACE TABLE" : "CREATE TABLE") + (asSelect.isPresent() ? " AS SELECT" : ""))
                .withParameter("partitionBy", TableAlterations.json(handle.metadata().partitionColumns()))
                .withParameter("properties", TableAlterations.json(handle.metadata().configuration()));
        WriteResult rows = new WriteResult(asSelect.orElse(ImmutableList.of()));
        rows.commit(draft.store(), () -> {
            Transaction transaction = draft.toTransaction(operation, rows.actions(new ReadLog()));
            if (!replaces) {
                checkFilesExist(draft.store(), transaction.actions(AddFile.class));
            }
            transactions.commit(draft.store(), transaction);
        });
        if (!replaces) {
            lifecycle.publish(session, handle.table());
        }
        tables.forget(handle.table());
    }

    // Until a table has a log, DROP SCHEMA and the DROP TABLE of a namesake take its files for the leftovers of a failed write
    private static void checkFilesExist(TableStore store, List<AddFile> files)
    {
        if (files.isEmpty()) {
            return;
        }
        Set<String> missing = files.stream().map(add -> store.resolve(add.file().path()).fileName()).collect(toCollection(HashSet::new));
        try {
            for (FileIterator listing = store.fileSystem().listFiles(store.root().location()); !missing.isEmpty() && listing.hasNext(); ) {
                missing.remove(listing.next().location().fileName());
            }
        }
        catch (IOException e) {
            throw store.storageError("list " + store.root(), e);
        }
        if (!missing.isEmpty()) {
            throw store.error(TRANSACTION_CONFLICT, "its folder was deleted while this statement wrote to it; nothing was created");
        }
    }
}
