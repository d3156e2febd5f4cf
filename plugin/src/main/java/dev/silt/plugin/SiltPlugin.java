package dev.silt.plugin;

import com.google.common.collect.ImmutableList;
import com.google.inject.util.Modules;
import io.trino.spi.Plugin;
import io.trino.spi.connector.ConnectorFactory;

public class SiltPlugin
        implements Plugin
{
    @Override
    public Iterable<ConnectorFactory> getConnectorFactories()
    {
        return ImmutableList.of(new SiltConnectorFactory(Modules.EMPTY_MODULE));
    }
}
