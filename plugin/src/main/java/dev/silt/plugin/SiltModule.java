package dev.silt.plugin;

import com.google.common.collect.ImmutableList;
import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.silt.metadata.commit.CatalogCommitter;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.commit.ConflictRule;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.config.SiltConfig;
import dev.silt.plugin.ddl.TableLifecycle;
import dev.silt.plugin.ddl.TableProperties;
import dev.silt.plugin.execute.ExecuteModule;
import dev.silt.plugin.function.ReadTableFunction;
import dev.silt.plugin.function.TableChangesFunction;
import dev.silt.plugin.monitoring.MonitoringModule;
import dev.silt.plugin.optimize.OptimizeModule;
import dev.silt.plugin.procedure.ProcedureModule;
import dev.silt.plugin.scan.SiltPageSourceProvider;
import dev.silt.plugin.scan.SiltSplitManager;
import dev.silt.plugin.statistics.StatisticsModule;
import dev.silt.plugin.table.OpenTransactions;
import dev.silt.plugin.table.TableStores;
import dev.silt.plugin.table.TransactionTables;
import dev.silt.plugin.write.EngineConditions;
import dev.silt.plugin.write.IdentityTurns;
import dev.silt.plugin.write.Resolutions;
import dev.silt.plugin.write.SiltPageSinkProvider;
import dev.silt.plugin.write.TableWrites;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;

import static com.google.inject.Scopes.SINGLETON;
import static io.airlift.configuration.ConfigBinder.configBinder;
import static org.weakref.jmx.guice.ExportBinder.newExporter;

final class SiltModule
        implements Module
{
    private static final List<Class<?>> SINGLETONS = ImmutableList.of(
            EngineConditions.class,
            IdentityTurns.class,
            OpenTransactions.class,
            ReadTableFunction.class,
            Resolutions.class,
            SessionProperties.class,
            SiltMetadata.Factory.class,
            SiltPageSinkProvider.class,
            SiltPageSourceProvider.class,
            SiltSplitManager.class,
            TableChangesFunction.class,
            TableLifecycle.class,
            TableProperties.class,
            TableStores.class,
            TableWrites.Parts.class);

    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(SiltConfig.class);
        binder.bind(TransactionTables.class);
        binder.install(new ExecuteModule());
        binder.install(new MonitoringModule());
        binder.install(new OptimizeModule());
        binder.install(new ProcedureModule());
        binder.install(new StatisticsModule());
        SINGLETONS.forEach(type -> binder.bind(type).in(SINGLETON));
        newExporter(binder).export(CheckpointScheduler.class).withGeneratedName();
    }

    @Provides
    @Singleton
    static SnapshotCache snapshots(SiltConfig config)
    {
        return new SnapshotCache(config.getCacheSize());
    }

    @Provides
    @Singleton
    static CheckpointScheduler checkpoints(SiltConfig config)
    {
        return new CheckpointScheduler(config.getCheckpointInterval());
    }

    @Provides
    @Singleton
    static Transactions transactions(SnapshotCache snapshots, CheckpointScheduler checkpoints, Set<ConflictRule> rules)
    {
        return new Transactions(snapshots, new CatalogCommitter(), checkpoints, rules);
    }

    @Provides
    static Set<ConflictRule> conflictRules()
    {
        return EnumSet.allOf(ConflictRule.class);
    }
}
