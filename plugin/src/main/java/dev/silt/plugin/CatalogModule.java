package dev.silt.plugin;

import com.google.inject.Binder;
import dev.silt.plugin.catalog.CatalogConfig;
import dev.silt.plugin.catalog.FolderCatalogModule;
import dev.silt.plugin.catalog.hive.HiveCatalogModule;
import dev.silt.plugin.catalog.unity.UnityCatalogModule;
import io.airlift.configuration.AbstractConfigurationAwareModule;

/**
 * Chooses the kind of catalog. Each kind has a module, which binds {@link DeltaCatalog} and that kind's properties.
 */
final class CatalogModule
        extends AbstractConfigurationAwareModule
{
    @Override
    protected void setup(Binder binder)
    {
        install(switch (buildConfigObject(CatalogConfig.class).type()) {
            case FOLDER -> new FolderCatalogModule();
            case UNITY -> new UnityCatalogModule();
            case METASTORE -> new HiveCatalogModule();
        });
    }
}
