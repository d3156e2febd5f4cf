package dev.silt.testing.fault;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.multibindings.MapBinder;
import dev.silt.metadata.DeltaTable;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.DurableLocalFileSystem;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.SiltConnectorFactory;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.ObservedFileSystem.Request;
import dev.silt.testing.TestingSilt;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.filesystem.memory.MemoryFileSystem;
import io.trino.spi.Plugin;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import io.trino.testing.MaterializedResult;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.TestingSession.testSessionBuilder;
import static java.util.Comparator.comparing;

/**
 * A catalog on the shared server all of whose storage calls, the folder catalog's too, pass through listeners.
 */
final class FaultyCatalog
        implements ObservedFileSystem.Listener
{
    private final TestingSilt silt = TestingSilt.shared();
    private final String name = "faulty_" + randomNameSuffix();
    private final TrinoFileSystem storage;
    private final TableRoot warehouse;
    private final List<ObservedFileSystem.Listener> listeners = new CopyOnWriteArrayList<>();

    static FaultyCatalog onDisk()
    {
        return new FaultyCatalog(new DurableLocalFileSystem(Path.of("/")), new TableRoot(TestingSilt.shared().warehouse() + "-" + randomNameSuffix()));
    }

    /**
     * To a committer this is an object store, where a failed request may still arrive.
     */
    static FaultyCatalog inMemory()
    {
        return new FaultyCatalog(new MemoryFileSystem(), new TableRoot("memory:///warehouse"));
    }

    private FaultyCatalog(TrinoFileSystem storage, TableRoot warehouse)
    {
        this.storage = storage;
        this.warehouse = warehouse;
        TrinoFileSystemFactory observed = _ -> new ObservedFileSystem(storage, this);
        ConnectorFactory factory = new SiltConnectorFactory(binder -> MapBinder.newMapBinder(binder, String.class, TrinoFileSystemFactory.class)
                .addBinding(warehouse.location().scheme().orElseThrow())
                .toInstance(observed));
        silt.runner().installPlugin(new Plugin()
        {
            @Override
            public Iterable<ConnectorFactory> getConnectorFactories()
            {
                return ImmutableList.of(new ConnectorFactory()
                {
                    @Override
                    public String getName()
                    {
                        return name;
                    }

                    @Override
                    public Connector create(String catalog, Map<String, String> config, ConnectorContext context)
                    {
                        return factory.create(catalog, config, context);
                    }
                });
            }
        });
        silt.runner().createCatalog(name, name, ImmutableMap.of(
                "delta.warehouse", warehouse.url(),
                "delta.deletion-vectors-enabled", "true",
                "delta.register-table-procedure.enabled", "true",
                "delta.vacuum.min-retention", "0s"));
    }

    MaterializedResult execute(String schema, String sql)
    {
        return silt.runner().execute(testSessionBuilder().setCatalog(name).setSchema(schema).setSource(schema).build(), sql.replace("$schema", schema).replace("$root", root(schema).url()));
    }

    /**
     * Table {@code t} of a schema, with no cache and no faults.
     */
    DeltaTable open(String schema)
    {
        return DeltaTable.open(root(schema).url(), storage);
    }

    /**
     * Returns the name of the copy. It is far quicker than the statements that made the schema.
     */
    String copy(String schema)
    {
        String copy = "s_" + randomNameSuffix();
        Location source = warehouse.child(schema + "/");
        try {
            List<FileEntry> files = new ArrayList<>();
            for (FileIterator listing = storage.listFiles(source); listing.hasNext(); ) {
                files.add(listing.next());
            }
            // A checksum that is older than its commit would be ignored
            files.sort(comparing(file -> file.location().path().endsWith(".crc")));
            for (FileEntry file : files) {
                Location target = warehouse.child(copy + "/" + file.location().path().substring(source.path().length()));
                try (InputStream input = storage.newInputFile(file.location()).newStream()) {
                    (warehouse.isLocal() ? new LocalFileSystem(Path.of("/")) : storage).newOutputFile(target).createOrOverwrite(input.readAllBytes());
                }
            }
            return copy;
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void delete(String schema)
    {
        delete(schema, warehouse.child(schema));
    }

    void deleteLog(String schema)
    {
        delete(schema, root(schema).child(LogFile.FOLDER));
    }

    private void delete(String schema, Location folder)
    {
        awaitUpkeep(schema);
        try {
            storage.deleteDirectory(folder);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Runs an action, and the checkpoint and clean-up that follow it, under a listener. Returns its failure.
     */
    Optional<RuntimeException> attempt(String schema, ObservedFileSystem.Listener listener, Runnable action)
    {
        listeners.add(listener);
        try {
            action.run();
            return Optional.empty();
        }
        catch (RuntimeException e) {
            return Optional.of(e);
        }
        finally {
            awaitUpkeep(schema);
            listeners.remove(listener);
        }
    }

    void awaitUpkeep(String schema)
    {
        silt.instance(name, CheckpointScheduler.class).await(root(schema));
    }

    private TableRoot root(String schema)
    {
        return new TableRoot(warehouse.child(schema + "/t").toString());
    }

    @Override
    public void before(Request request)
            throws IOException
    {
        for (ObservedFileSystem.Listener listener : listeners) {
            listener.before(request);
        }
    }

    @Override
    public void during(Request request)
            throws IOException
    {
        for (ObservedFileSystem.Listener listener : listeners) {
            listener.during(request);
        }
    }

    @Override
    public void after(Request request)
            throws IOException
    {
        for (ObservedFileSystem.Listener listener : listeners) {
            listener.after(request);
        }
    }

    @Override
    public boolean cutsShort(Request request)
    {
        return listeners.stream().anyMatch(listener -> listener.cutsShort(request));
    }

    @Override
    public String toString()
    {
        return warehouse.isLocal() ? "disk" : "object store";
    }
}
