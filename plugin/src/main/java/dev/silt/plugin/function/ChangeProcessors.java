package dev.silt.plugin.function;

import com.google.inject.Inject;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.table.TableStores;
import dev.silt.split.changes.ChangeReader;
import dev.silt.split.changes.ChangeSplit;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.function.FunctionProvider;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.TableFunctionProcessorProvider;
import io.trino.spi.function.table.TableFunctionProcessorState;
import io.trino.spi.function.table.TableFunctionSplitProcessor;

import java.io.IOException;
import java.util.Optional;

/**
 * Reads the splits of {@code table_changes} on a worker.
 */
public final class ChangeProcessors
        implements FunctionProvider, TableFunctionProcessorProvider
{
    private final TableStores stores;
    private final SessionProperties properties;

    @Inject
    public ChangeProcessors(TableStores stores, SessionProperties properties)
    {
        this.stores = stores;
        this.properties = properties;
    }

    @Override
    public TableFunctionProcessorProvider getTableFunctionProcessorProvider(ConnectorTableFunctionHandle handle)
    {
        return this;
    }

    @Override
    public TableFunctionSplitProcessor getSplitProcessor(
            ConnectorSession session,
            ConnectorTableFunctionHandle functionHandle,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorSplit split)
    {
        ChangesHandle handle = (ChangesHandle) functionHandle;
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            ChangeReader reader = new ChangeReader(stores.open(session, handle.latest().table()), handle.schema(), (ChangeSplit) split, properties.readerOptions(session));
            // The engine gives a table function no way to report memory
            return new Processor(reader.open(MemoryContext.NO_LIMIT));
        }
    }

    private record Processor(ConnectorPageSource pages)
            implements TableFunctionSplitProcessor
    {
        @Override
        public TableFunctionProcessorState process()
        {
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                while (!pages.isFinished()) {
                    SourcePage page = pages.getNextSourcePage();
                    if (page != null) {
                        return TableFunctionProcessorState.Processed.produced(page.getPage());
                    }
                }
                return TableFunctionProcessorState.Finished.FINISHED;
            }
        }

        @Override
        public void close()
                throws IOException
        {
            pages.close();
        }
    }
}
