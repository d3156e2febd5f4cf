package dev.silt.plugin;

import com.google.common.collect.ImmutableList;
import com.google.inject.util.Modules;
import io.trino.plugin.base.Versions;
import io.trino.spi.Plugin;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;

import static com.google.common.base.Preconditions.checkState;

public class SiltPlugin
        implements Plugin
{
    @Override
    public Iterable<ConnectorFactory> getConnectorFactories()
    {
        checkTrinoVersion();
        return ImmutableList.of(new SiltConnectorFactory(Modules.EMPTY_MODULE));
    }

    // The SPI changes with most releases, so this comes before any class that would fail to link against another one
    private static void checkTrinoVersion()
    {
        String server = new ConnectorContext() {}.getSpiVersion();
        // The toolkit is in the plugin's zip, at the version that it was compiled for
        String built = Versions.class.getPackage().getImplementationVersion();
        checkState(server.equals(built), "This build of Silt is for Trino %s, but the server is Trino %s: run it on Trino %s, or remove it from the plugin folder", built, server, built);
    }
}
