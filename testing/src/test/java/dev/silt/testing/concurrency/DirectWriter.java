package dev.silt.testing.concurrency;

import com.google.common.primitives.Longs;
import com.google.inject.Key;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.testing.TestingSilt;
import dev.silt.testing.concurrency.HistoryChecker.Kind;
import io.trino.connector.CatalogHandle;
import io.trino.metadata.CatalogManager;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.transaction.IsolationLevel;
import io.trino.spi.type.ArrayType;
import io.trino.testing.QueryRunner;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.trino.spi.connector.ConnectorMergeSink.DELETE_OPERATION_NUMBER;
import static io.trino.spi.connector.ConnectorMergeSink.INSERT_OPERATION_NUMBER;
import static io.trino.spi.connector.ConnectorMergeSink.UPDATE_DELETE_OPERATION_NUMBER;
import static io.trino.spi.connector.ConnectorMergeSink.UPDATE_INSERT_OPERATION_NUMBER;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.TinyintType.TINYINT;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.testing.TestingSession.testSessionBuilder;

/**
 * Makes the calls to the connector that the engine makes for a client's statement. The engine's own work on so small a statement
 * takes many times longer than the connector's, and would keep histories short.
 */
final class DirectWriter
{
    private static final ArrayType LIST = new ArrayType(BIGINT);
    private static final List<String> COLUMNS = List.of("k", "balance", "operations", "part");
    private static final ConnectorPageSinkId SINK = () -> 0;

    private final QueryRunner runner;
    private final Connector connector;
    private final CatalogHandle catalog;
    private final SchemaTableName table;

    DirectWriter(QueryRunner runner, String catalog, String table)
    {
        this.runner = runner;
        this.connector = runner.getCoordinator().getConnector(catalog);
        this.catalog = runner.getCoordinator().getInstance(Key.get(CatalogManager.class)).getCatalog(new CatalogName(catalog)).orElseThrow().getCatalogHandle();
        this.table = new SchemaTableName(TestingSilt.SCHEMA, table);
    }

    /**
     * Returns the number of rows that it changed.
     */
    long write(Kind kind, long id, List<Long> keys, long amount)
    {
        ConnectorSession session = testSessionBuilder(runner.getSessionPropertyManager()).build().toConnectorSession(catalog);
        ConnectorTransactionHandle transaction = connector.beginTransaction(IsolationLevel.READ_COMMITTED, false, true);
        try {
            ConnectorMetadata metadata = connector.getMetadata(session, transaction);
            Statement statement = new Statement(session, transaction, metadata, metadata.getTableHandle(session, table, Optional.empty(), Optional.empty()));
            return kind == Kind.INSERT ? insert(statement, id, keys) : merge(statement, kind, id, keys, amount);
        }
        finally {
            connector.commit(transaction);
        }
    }

    private record Statement(ConnectorSession session, ConnectorTransactionHandle transaction, ConnectorMetadata metadata, ConnectorTableHandle table) {}

    private long insert(Statement statement, long id, List<Long> keys)
    {
        ConnectorInsertTableHandle handle = statement.metadata().beginInsert(statement.session(), statement.table(), List.of(), RetryMode.NO_RETRIES);
        ConnectorPageSink sink = connector.getPageSinkProvider().createPageSink(statement.transaction(), statement.session(), handle, Optional.empty(), SINK);
        keys.forEach(key -> sink.appendPage(row(key, 0, List.of(id), 0)).join());
        statement.metadata().finishInsert(statement.session(), handle, List.of(), ReadAhead.await(sink.finish()), List.of());
        return keys.size();
    }

    private long merge(Statement statement, Kind kind, long id, List<Long> keys, long amount)
    {
        ConnectorSession session = statement.session();
        Map<String, ColumnHandle> byName = statement.metadata().getColumnHandles(session, statement.table());
        Column rowId = (Column) statement.metadata().getMergeRowIdColumnHandle(session, statement.table());
        Map<Integer, Collection<ColumnHandle>> updates = kind == Kind.DELETE ? Map.of() : Map.of(0, List.of(byName.get("balance"), byName.get("operations")));
        ConnectorMergeTableHandle handle = statement.metadata().beginMerge(session, statement.table(), updates, RetryMode.NO_RETRIES);
        List<ColumnHandle> columns = Stream.concat(COLUMNS.stream().map(byName::get), Stream.of(rowId)).toList();
        List<Page> matches = scan(statement, handle.getTableHandle(), columns, keys);

        ConnectorMergeSink sink = connector.getPageSinkProvider().createMergeSink(statement.transaction(), session, handle, Optional.empty(), SINK);
        Set<Long> missing = new HashSet<>(kind == Kind.UPSERT ? keys : List.of());
        for (Page match : matches) {
            long key = BIGINT.getLong(match.getBlock(0), 0);
            missing.remove(key);
            List<Long> operations = Stream.concat(((List<?>) LIST.getObjectValue(match.getBlock(2), 0)).stream().map(Long.class::cast), Stream.of(id)).toList();
            Page changed = row(key, BIGINT.getLong(match.getBlock(1), 0) + (key == keys.getFirst() ? amount : -amount), operations, BIGINT.getLong(match.getBlock(3), 0));
            List<Integer> steps = kind == Kind.DELETE ? List.of(DELETE_OPERATION_NUMBER) : List.of(UPDATE_DELETE_OPERATION_NUMBER, UPDATE_INSERT_OPERATION_NUMBER);
            steps.forEach(step -> sink.storeMergedRows(merged(changed, step, match.getBlock(COLUMNS.size()))));
        }
        missing.forEach(key -> sink.storeMergedRows(merged(row(key, 0, List.of(id), key % 2), INSERT_OPERATION_NUMBER, writeNativeValue(rowId.type(), null))));
        statement.metadata().finishMerge(session, handle, List.of(handle.getTableHandle()), ReadAhead.await(sink.finish()), List.of());
        return matches.size() + missing.size();
    }

    /**
     * A page for each row that has one of the keys, which reach the scan as a dynamic filter.
     */
    private List<Page> scan(Statement statement, ConnectorTableHandle target, List<ColumnHandle> columns, List<Long> keys)
    {
        DynamicFilterSnapshot filter = new DynamicFilterSnapshot(TupleDomain.withColumnDomains(Map.of(columns.getFirst(), Domain.multipleValues(BIGINT, keys))), true);
        List<Page> matches = new ArrayList<>();
        try (ConnectorSplitSource splits = connector.getSplitManager().getSplits(statement.transaction(), statement.session(), target, Set.of(columns.getFirst()), Constraint.alwaysTrue())) {
            while (!splits.isFinished()) {
                for (ConnectorSplit split : ReadAhead.await(splits.getNextBatch(100, filter))) {
                    read(statement, target, split, columns, page -> IntStream.range(0, page.getPositionCount())
                            .filter(row -> keys.contains(BIGINT.getLong(page.getBlock(0), row)))
                            .forEach(row -> matches.add(page.getSingleValuePage(row))));
                }
            }
        }
        return matches;
    }

    private void read(Statement statement, ConnectorTableHandle target, ConnectorSplit split, List<ColumnHandle> columns, Consumer<Page> consumer)
    {
        try (ConnectorPageSource source = connector.getPageSourceProvider()
                .createPageSource(statement.transaction(), statement.session(), split, target, Optional.empty(), columns, DynamicFilter.EMPTY, _ -> {})) {
            for (SourcePage page = source.getNextSourcePage(); page != null; page = source.getNextSourcePage()) {
                consumer.accept(page.getPage());
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Page row(long key, long balance, List<Long> operations, long part)
    {
        Block list = new LongArrayBlock(operations.size(), Optional.empty(), Longs.toArray(operations));
        return new Page(writeNativeValue(BIGINT, key), writeNativeValue(BIGINT, balance), writeNativeValue(LIST, list), writeNativeValue(BIGINT, part));
    }

    private static Page merged(Page row, int operation, Block rowId)
    {
        return row.appendColumn(writeNativeValue(TINYINT, (long) operation)).appendColumn(writeNativeValue(INTEGER, 0L)).appendColumn(rowId);
    }
}
