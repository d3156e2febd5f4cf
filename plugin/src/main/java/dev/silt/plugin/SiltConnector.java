package dev.silt.plugin;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.inject.Injector;
import com.google.inject.Key;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.plugin.config.ScanConfig;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.ddl.TableDescriptions;
import dev.silt.plugin.ddl.TableProperties;
import dev.silt.plugin.execute.TableProcedures;
import dev.silt.plugin.function.ReadTableFunction;
import dev.silt.plugin.function.TableChangesFunction;
import dev.silt.plugin.scan.PacedSplitSource;
import dev.silt.plugin.scan.SiltPageSourceProvider;
import dev.silt.plugin.scan.SiltSplitManager;
import dev.silt.plugin.security.PathGuard;
import dev.silt.plugin.statistics.AnalyzeOptions;
import dev.silt.plugin.statistics.StatisticsProperties;
import dev.silt.plugin.table.OpenTransactions;
import dev.silt.plugin.write.DeleteRouting;
import dev.silt.plugin.write.SiltPageSinkProvider;
import io.airlift.bootstrap.LifeCycleManager;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSinkProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSourceProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorSplitManager;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorTableFunction;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.transaction.IsolationLevel;

import java.util.List;
import java.util.Optional;
import java.util.Set;

public final class SiltConnector
        implements Connector
{
    private final Injector injector;
    private final OpenTransactions transactions;
    private final SiltMetadata.Factory metadata;
    private final ClassLoader classLoader = SiltConnector.class.getClassLoader();

    SiltConnector(Injector injector)
    {
        this.injector = injector;
        this.transactions = injector.getInstance(OpenTransactions.class);
        this.metadata = injector.getInstance(SiltMetadata.Factory.class);
    }

    /**
     * For tests, which reach the connector's parts through it.
     */
    public Injector injector()
    {
        return injector;
    }

    @Override
    public ConnectorTransactionHandle beginTransaction(IsolationLevel isolationLevel, boolean readOnly, boolean autoCommit)
    {
        IsolationLevel.checkConnectorSupports(IsolationLevel.REPEATABLE_READ, isolationLevel);
        return transactions.begin();
    }

    @Override
    public void commit(ConnectorTransactionHandle transaction)
    {
        transactions.end(transaction);
    }

    @Override
    public void rollback(ConnectorTransactionHandle transaction)
    {
        transactions.end(transaction);
    }

    @Override
    public ConnectorMetadata getMetadata(ConnectorSession session, ConnectorTransactionHandle transaction)
    {
        return new ClassLoaderSafeConnectorMetadata(metadata.create(transactions.get(transaction)), classLoader);
    }

    @Override
    public ConnectorSplitManager getSplitManager()
    {
        int splitsPerSecond = injector.getInstance(ScanConfig.class).getMaxSplitsPerSecond();
        return new ClassLoaderSafeConnectorSplitManager(PacedSplitSource.pacing(injector.getInstance(SiltSplitManager.class), splitsPerSecond), classLoader);
    }

    @Override
    public ConnectorPageSourceProvider getPageSourceProvider()
    {
        return new ClassLoaderSafeConnectorPageSourceProvider(injector.getInstance(SiltPageSourceProvider.class), classLoader);
    }

    @Override
    public ConnectorPageSinkProvider getPageSinkProvider()
    {
        return new ClassLoaderSafeConnectorPageSinkProvider(injector.getInstance(SiltPageSinkProvider.class), classLoader);
    }

    @Override
    public ConnectorNodePartitioningProvider getNodePartitioningProvider()
    {
        return new DeleteRouting();
    }

    @Override
    public Set<Procedure> getProcedures()
    {
        return injector.getInstance(new Key<Set<Procedure>>() {});
    }

    @Override
    public Set<TableProcedureMetadata> getTableProcedures()
    {
        return injector.getInstance(TableProcedures.class).all();
    }

    @Override
    public Set<ConnectorTableFunction> getTableFunctions()
    {
        return ImmutableSet.of(
                new ClassLoaderSafeConnectorTableFunction(injector.getInstance(TableChangesFunction.class), classLoader),
                new ClassLoaderSafeConnectorTableFunction(injector.getInstance(ReadTableFunction.class), classLoader));
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties()
    {
        return ImmutableList.copyOf(Iterables.concat(injector.getInstance(SessionProperties.class).all(), injector.getInstance(StatisticsProperties.class).all()));
    }

    @Override
    public List<PropertyMetadata<?>> getAnalyzeProperties()
    {
        return AnalyzeOptions.properties();
    }

    @Override
    public ConnectorAccessControl getAccessControl()
    {
        return new PathGuard(injector.getInstance(new Key<Optional<ConnectorAccessControl>>() {}).orElseThrow(UnsupportedOperationException::new), transactions);
    }

    @Override
    public List<PropertyMetadata<?>> getSchemaProperties()
    {
        return TableProperties.schemaProperties();
    }

    @Override
    public List<PropertyMetadata<?>> getTableProperties()
    {
        return injector.getInstance(TableProperties.class).all();
    }

    @Override
    public Set<ConnectorCapabilities> getCapabilities()
    {
        return TableDescriptions.CAPABILITIES;
    }

    @Override
    public List<PropertyMetadata<?>> getColumnProperties()
    {
        return TableProperties.columnProperties();
    }

    @Override
    public void shutdown()
    {
        injector.getInstance(CheckpointScheduler.class).awaitAll();
        injector.getInstance(LifeCycleManager.class).stop();
    }
}
