package dev.silt.plugin.procedure;

import com.google.common.collect.ImmutableList;
import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.multibindings.ProvidesIntoSet;
import dev.silt.metadata.maintenance.LogUpkeep;
import dev.silt.plugin.config.VacuumConfig;
import dev.silt.plugin.execute.ExecuteModule;
import dev.silt.plugin.execute.TableProcedure;
import io.trino.spi.procedure.Procedure;

import static com.google.inject.Scopes.SINGLETON;
import static io.airlift.configuration.ConfigBinder.configBinder;

public final class ProcedureModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(VacuumConfig.class);
        ImmutableList.of(MaintainedTables.class, CreationProcedures.class, RegistrationProcedures.class, VacuumProcedure.class).forEach(type -> binder.bind(type).in(SINGLETON));
        ExecuteModule.bindProcedure(binder, VacuumProcedure.class);
        ExecuteModule.bindProcedure(binder, RestoreProcedure.class);
        ExecuteModule.bindProcedure(binder, VerifyProcedure.class);
    }

    @ProvidesIntoSet
    static Procedure vacuum(VacuumProcedure vacuum)
    {
        return vacuum.procedure();
    }

    @ProvidesIntoSet
    static Procedure registerTable(RegistrationProcedures registration)
    {
        return registration.registerProcedure();
    }

    @ProvidesIntoSet
    static Procedure unregisterTable(RegistrationProcedures registration)
    {
        return registration.unregisterProcedure();
    }

    @ProvidesIntoSet
    static Procedure cloneTable(CreationProcedures creation)
    {
        return creation.cloneProcedure();
    }

    @ProvidesIntoSet
    static Procedure convertTable(CreationProcedures creation)
    {
        return creation.convertProcedure();
    }

    @ProvidesIntoSet
    static TableProcedure<?> checkpoint(MaintainedTables maintained)
    {
        return new LogProcedure("checkpoint", maintained, LogUpkeep::checkpoint);
    }

    @ProvidesIntoSet
    static TableProcedure<?> compactLog(MaintainedTables maintained)
    {
        return new LogProcedure("compact_log", maintained, LogUpkeep::compact);
    }
}
