package dev.silt.plugin.statistics;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.multibindings.ProvidesIntoSet;
import dev.silt.plugin.execute.ExecuteModule;
import io.trino.spi.procedure.Procedure;

import java.util.stream.Stream;

import static com.google.inject.Scopes.SINGLETON;
import static io.airlift.configuration.ConfigBinder.configBinder;

public final class StatisticsModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(StatisticsConfig.class);
        ExecuteModule.bindProcedure(binder, FillStatistics.class);
        Stream.of(Analysis.class, CacheProcedures.class, Estimates.class, FillStatistics.class, StatisticsProperties.class, StatisticsStore.class, WriteStatistics.class)
                .forEach(type -> binder.bind(type).in(SINGLETON));
    }

    @ProvidesIntoSet
    static Procedure dropExtendedStats(CacheProcedures procedures)
    {
        return procedures.dropExtendedStats();
    }

    @ProvidesIntoSet
    static Procedure flushMetadataCache(CacheProcedures procedures)
    {
        return procedures.flushMetadataCache();
    }
}
