package dev.silt.plugin.scan;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.ReadCache;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.config.ScanConfig;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.execute.TableProcedures;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TableStores;
import dev.silt.split.FileReader;
import dev.silt.split.FileSplit;
import dev.silt.split.SplitPageSource;
import dev.silt.split.changes.ChangeReader;
import dev.silt.split.changes.ChangeSplit;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

public final class SiltPageSourceProvider
        implements ConnectorPageSourceProvider
{
    private final TableStores stores;
    private final SessionProperties properties;
    private final TableProcedures procedures;
    private final ReadCache cache;

    @Inject
    public SiltPageSourceProvider(TableStores stores, SessionProperties properties, TableProcedures procedures, ScanConfig config)
    {
        this.cache = new ReadCache(config.getReadCacheSize());
        this.procedures = procedures;
        this.stores = stores;
        this.properties = properties;
    }

    @Override
    public ConnectorPageSource createPageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorSplit split,
            ConnectorTableHandle connectorHandle,
            Optional<ConnectorTableCredentials> credentials,
            List<ColumnHandle> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memory)
    {
        SiltTableHandle handle = (SiltTableHandle) connectorHandle;
        if (handle.procedure().isPresent()) {
            return procedures.pageSource(session, stores.open(session, handle.table()), handle, split, columns, memory);
        }
        TableStore store = stores.open(session, handle.table());
        List<Column> wanted = Lists.transform(columns, Column.class::cast);
        Function<List<Column>, FileReader> readers = read -> new FileReader(store, handle.scan().mapping(), read, properties.readerOptions(session), cache.of(session.getUser()));
        if (split instanceof ChangeSplit changes) {
            return new ChangeReader(store, wanted, changes, readers).open(memory);
        }
        FileReader reader = readers.apply(wanted);
        TupleDomain<Column> filter = handle.scan().unenforced().intersect(dynamicFilter.getCurrentPredicate().transformKeys(Column.class::cast));
        return new SplitPageSource(((FileSplit) split).ranges(), (range, fileMemory) -> reader.open(range, filter, fileMemory), memory);
    }
}
