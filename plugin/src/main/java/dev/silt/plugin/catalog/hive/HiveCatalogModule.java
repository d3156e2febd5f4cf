package dev.silt.plugin.catalog.hive;

import com.google.inject.Binder;
import dev.silt.metadata.commit.LockingFileSystem;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.catalog.StoreOpener;
import dev.silt.plugin.config.MetastoreConfig;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.plugin.hive.HideDeltaLakeTables;
import io.trino.plugin.hive.metastore.HiveMetastoreModule;
import io.trino.plugin.hive.metastore.MetastoreTypeConfig;
import io.trino.plugin.hive.metastore.file.FileHiveMetastoreConfig;
import io.trino.plugin.hive.metastore.file.FileHiveMetastoreConfig.VersionCompatibility;
import io.trino.plugin.hive.metastore.glue.GlueCache;
import software.amazon.awssdk.services.glue.GlueClient;

import java.util.Optional;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

/**
 * Trino's client for the metastore that {@code hive.metastore} names, with all of its properties.
 */
public final class HiveCatalogModule
        extends AbstractConfigurationAwareModule
{
    @Override
    protected void setup(Binder binder)
    {
        MetastoreTypeConfig.MetastoreType type = buildConfigObject(MetastoreTypeConfig.class).getMetastoreType();
        if (type == MetastoreTypeConfig.MetastoreType.THRIFT && getProperty("hive.metastore.uri").isEmpty()) {
            binder.addError("Set hive.metastore.uri for a Hive metastore, or choose another catalog by delta.warehouse, hive.metastore or delta.catalog.type");
            return;
        }
        configBinder(binder).bindConfigDefaults(FileHiveMetastoreConfig.class, config -> config
                // Or the entries of any other Trino version would not open, and Silt needs only their locations and views
                .setVersionCompatibility(VersionCompatibility.UNSAFE_ASSUME_COMPATIBILITY)
                // A table's folder need not have the table's name
                .setDisableLocationChecks(true));
        install(new HiveMetastoreModule(Optional.empty(), false));
        newOptionalBinder(binder, GlueCache.class);
        newOptionalBinder(binder, GlueClient.class);
        binder.bind(MetastoreTypeConfig.MetastoreType.class).toInstance(type);
        binder.bind(boolean.class).annotatedWith(HideDeltaLakeTables.class).toInstance(false);
        binder.bind(Metastores.class).in(SINGLETON);
        binder.bind(ManagedFolders.class).in(SINGLETON);
        binder.bind(DeltaCatalog.class).to(HiveCatalog.class).in(SINGLETON);
        newOptionalBinder(binder, StoreOpener.class).setBinding().toInstance(opener(buildConfigObject(MetastoreConfig.class)));
    }

    private static StoreOpener opener(MetastoreConfig config)
    {
        return (fileSystems, identity, table) -> {
            boolean always = !config.isConditionalWrites() && table.root().url().matches("s3[an]?:.*");
            TrinoFileSystemFactory locking = user -> new LockingFileSystem(fileSystems.create(user), always);
            return StoreOpener.DIRECT.open(always || config.isNonConcurrentWrites() ? locking : fileSystems, identity, table);
        };
    }
}
