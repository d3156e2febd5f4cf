package dev.silt.testing;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.commit.ConflictRule;
import dev.silt.plugin.SiltConnector;
import dev.silt.plugin.SiltConnectorFactory;
import dev.silt.plugin.catalog.StoreOpener;
import dev.silt.plugin.table.TableStores;
import io.airlift.log.Level;
import io.airlift.log.Logging;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.plugin.tpch.TpchPlugin;
import io.trino.spi.Plugin;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorFactory;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.QueryRunner;

import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

import static io.trino.testing.TestingSession.testSessionBuilder;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A Trino server in this process with Silt on a temporary warehouse. Catalogs {@code delta} and {@code rival} show the same tables
 * and share nothing else, like two servers.
 */
public final class TestingSilt
{
    public static final String SCHEMA = "test";

    private static final Supplier<TestingSilt> SHARED = Suppliers.memoize(TestingSilt::new);

    private final Path warehouse;
    private final DistributedQueryRunner runner;
    private final List<ObservedFileSystem.Listener> listeners = new CopyOnWriteArrayList<>();
    private final Map<String, Set<ConflictRule>> disabledRules = new ConcurrentHashMap<>();

    /**
     * One for all test classes, since starting takes longer than most tests.
     */
    public static TestingSilt shared()
    {
        return SHARED.get();
    }

    public TestingSilt()
    {
        this(_ -> {});
    }

    /**
     * A server with other settings, such as workers.
     */
    public TestingSilt(Consumer<DistributedQueryRunner.Builder<?>> settings)
    {
        try {
            warehouse = Scratch.newFolder("warehouse");
            Logging.initialize().setRootLevel(Level.WARN);
            DistributedQueryRunner.Builder<?> builder = DistributedQueryRunner.builder(testSessionBuilder().setCatalog("delta").setSchema(SCHEMA).build()).setWorkerCount(0);
            settings.accept(builder);
            runner = builder.build();
        }
        catch (Exception e) {
            throw new IllegalStateException(e);
        }
        runner.installPlugin(new TpchPlugin());
        runner.createCatalog("tpch", "tpch");
        runner.installPlugin(new Plugin()
        {
            @Override
            public Iterable<ConnectorFactory> getConnectorFactories()
            {
                return ImmutableList.of(new SiltConnectorFactory(new ObservingModule()));
            }
        });
        createCatalog("delta", ImmutableMap.of());
        createCatalog("rival", ImmutableMap.of());
        runner.execute("CREATE SCHEMA " + SCHEMA);
    }

    public void createCatalog(String name, Map<String, String> overrides)
    {
        runner.createCatalog(name, "silt", ImmutableMap.<String, String>builder()
                .put("delta.warehouse", "file://" + warehouse)
                .put("delta.deletion-vectors-enabled", "true")
                .put("delta.register-table-procedure.enabled", "true")
                .put("fs.local.enabled", "true")
                .put("local.location", "/")
                .putAll(overrides)
                .buildKeepingLast());
    }

    /**
     * A catalog that is unsafe on purpose.
     */
    public void createCatalogWithout(String name, Set<ConflictRule> rules)
    {
        disabledRules.put(name, rules);
        createCatalog(name, ImmutableMap.of());
    }

    public QueryRunner runner()
    {
        return runner;
    }

    public Path warehouse()
    {
        return warehouse;
    }

    public <T> T instance(String catalog, Class<T> type)
    {
        return ((SiltConnector) runner.getCoordinator().getConnector(catalog)).injector().getInstance(type);
    }

    public void awaitCheckpoints()
    {
        instance("delta", CheckpointScheduler.class).awaitAll();
        instance("rival", CheckpointScheduler.class).awaitAll();
    }

    /**
     * Runs an action while a listener sees the requests that any catalog makes to tables.
     */
    public void observing(ObservedFileSystem.Listener listener, Runnable action)
    {
        listeners.add(listener);
        try {
            action.run();
        }
        finally {
            listeners.remove(listener);
        }
    }

    /**
     * Runs an action, and holds its first request of some kind to a table while something else happens.
     */
    public void interrupting(String table, Predicate<ObservedFileSystem.Request> trigger, Runnable interruption, Runnable action)
    {
        AtomicBoolean done = new AtomicBoolean();
        observing(request -> {
            if (request.path().contains("/" + table + "/") && trigger.test(request) && done.compareAndSet(false, true)) {
                interruption.run();
            }
        }, action);
        assertThat(done).as("was interrupted").isTrue();
    }

    public static boolean isCommit(ObservedFileSystem.Request request)
    {
        return request.kind() == ObservedFileSystem.Kind.WRITE && request.path().matches(".*/_delta_log/\\d{20}\\.json");
    }

    private final class ObservingModule
            extends AbstractModule
            implements ObservedFileSystem.Listener
    {
        @Provides
        Set<ConflictRule> conflictRules(CatalogName catalog)
        {
            return Sets.difference(EnumSet.allOf(ConflictRule.class), disabledRules.getOrDefault(catalog.toString(), Set.of()));
        }

        @Provides
        @Singleton
        TableStores stores(TrinoFileSystemFactory fileSystems, StoreOpener opener)
        {
            return new TableStores(identity -> new ObservedFileSystem(fileSystems.create(identity), this), opener);
        }

        @Override
        public void before(ObservedFileSystem.Request request)
                throws IOException
        {
            for (ObservedFileSystem.Listener listener : listeners) {
                listener.before(request);
            }
        }

        @Override
        public void after(ObservedFileSystem.Request request)
                throws IOException
        {
            for (ObservedFileSystem.Listener listener : listeners) {
                listener.after(request);
            }
        }

        @Override
        public void during(ObservedFileSystem.Request request)
                throws IOException
        {
            for (ObservedFileSystem.Listener listener : listeners) {
                listener.during(request);
            }
        }

        @Override
        public boolean cutsShort(ObservedFileSystem.Request request)
        {
            return listeners.stream().anyMatch(listener -> listener.cutsShort(request));
        }
    }
}
