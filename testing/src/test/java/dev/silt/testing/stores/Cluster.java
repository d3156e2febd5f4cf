package dev.silt.testing.stores;

import com.google.common.collect.ImmutableList;
import com.google.inject.Module;
import dev.silt.plugin.SiltConnectorFactory;
import io.trino.spi.Plugin;
import io.trino.spi.connector.ConnectorFactory;
import io.trino.testing.DistributedQueryRunner;

import static io.trino.testing.TestingSession.testSessionBuilder;

/**
 * A coordinator that takes no splits, and workers, for the few tests that need them apart.
 */
public final class Cluster
{
    private Cluster() {}

    public static DistributedQueryRunner start(Module overrides, int workers)
            throws Exception
    {
        DistributedQueryRunner runner = DistributedQueryRunner.builder(testSessionBuilder().setCatalog("delta").setSchema("test").build())
                .setWorkerCount(workers)
                .addCoordinatorProperty("node-scheduler.include-coordinator", "false")
                .addCoordinatorProperty("node-scheduler.cache-preferred-hosts-count", "1")
                .build();
        runner.installPlugin(new Plugin()
        {
            @Override
            public Iterable<ConnectorFactory> getConnectorFactories()
            {
                return ImmutableList.of(new SiltConnectorFactory(overrides));
            }
        });
        return runner;
    }
}
