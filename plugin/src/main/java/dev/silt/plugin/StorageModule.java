package dev.silt.plugin;

import com.google.inject.Binder;
import com.google.inject.Inject;
import com.google.inject.multibindings.OptionalBinder;
import dev.silt.metadata.storage.DurableLocalFileSystem;
import dev.silt.plugin.catalog.StoreOpener;
import dev.silt.plugin.table.DataFileCacheKeys;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.cache.CacheKeyProvider;
import io.trino.filesystem.local.LocalFileSystemConfig;
import io.trino.filesystem.local.LocalFileSystemFactory;
import io.trino.filesystem.manager.FileSystemConfig;
import io.trino.filesystem.manager.FileSystemModule;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.security.ConnectorIdentity;

import static com.google.inject.Scopes.SINGLETON;

/**
 * Trino's file systems, with a local one that can commit atomically, and a cache that keeps only what never changes.
 */
final class StorageModule
        extends AbstractConfigurationAwareModule
{
    private final String catalogName;
    private final ConnectorContext context;

    StorageModule(String catalogName, ConnectorContext context)
    {
        this.catalogName = catalogName;
        this.context = context;
    }

    @Override
    protected void setup(Binder binder)
    {
        install(new FileSystemModule(catalogName, context, false));
        OptionalBinder.newOptionalBinder(binder, CacheKeyProvider.class).setBinding().toInstance(new DataFileCacheKeys());
        OptionalBinder.newOptionalBinder(binder, StoreOpener.class).setDefault().toInstance(StoreOpener.DIRECT);
        if (buildConfigObject(FileSystemConfig.class).isLocalEnabled()) {
            binder.bind(LocalFileSystemFactory.class).to(DurableLocalFactory.class).in(SINGLETON);
        }
    }

    private static final class DurableLocalFactory
            extends LocalFileSystemFactory
    {
        private final TrinoFileSystem fileSystem;

        @Inject
        DurableLocalFactory(LocalFileSystemConfig config)
        {
            super(config);
            fileSystem = new DurableLocalFileSystem(config.getLocation());
        }

        @Override
        public TrinoFileSystem create(ConnectorIdentity identity)
        {
            return fileSystem;
        }
    }
}
