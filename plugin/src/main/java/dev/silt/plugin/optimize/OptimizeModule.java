package dev.silt.plugin.optimize;

import com.google.inject.Binder;
import com.google.inject.Module;
import dev.silt.plugin.execute.ExecuteModule;

public final class OptimizeModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        ExecuteModule.bindProcedure(binder, OptimizeProcedure.class);
    }
}
