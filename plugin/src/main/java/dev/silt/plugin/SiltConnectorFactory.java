package dev.silt.plugin;

import com.google.inject.Module;
import com.google.inject.util.Modules;
import dev.silt.plugin.config.ConfigModule;
import dev.silt.plugin.security.SecurityModule;
import io.airlift.bootstrap.Bootstrap;
import io.trino.plugin.base.ConnectorContextModule;
import io.trino.plugin.base.jmx.ConnectorObjectNameGeneratorModule;
import io.trino.plugin.base.jmx.MBeanServerModule;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import org.weakref.jmx.guice.MBeanModule;

import java.util.Map;

public final class SiltConnectorFactory
        implements ConnectorFactory
{
    private final Module overrides;

    /**
     * @param overrides bindings that take the place of the usual ones, as tests need
     */
    public SiltConnectorFactory(Module overrides)
    {
        this.overrides = overrides;
    }

    @Override
    public String getName()
    {
        return "silt";
    }

    @Override
    public Connector create(String catalogName, Map<String, String> config, ConnectorContext context)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            Bootstrap bootstrap = new Bootstrap(
                    "io.trino.bootstrap.catalog." + catalogName,
                    new ConnectorContextModule(catalogName, context),
                    new MBeanModule(),
                    new MBeanServerModule(),
                    new ConnectorObjectNameGeneratorModule("dev.silt", "silt"),
                    new StorageModule(catalogName, context),
                    new CatalogModule(),
                    new SecurityModule(),
                    new ConfigModule(),
                    Modules.override(new SiltModule()).with(overrides));
            bootstrap.setRequiredConfigurationProperties(ConfigModule.withCurrentNames(config));
            return new SiltConnector(bootstrap.doNotInitializeLogging().disableSystemProperties().initialize());
        }
    }
}
