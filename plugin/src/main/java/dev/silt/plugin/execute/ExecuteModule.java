package dev.silt.plugin.execute;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.TypeLiteral;
import com.google.inject.multibindings.Multibinder;

import static com.google.inject.Scopes.SINGLETON;

public final class ExecuteModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        binder.bind(TableProcedures.class).in(SINGLETON);
    }

    /**
     * Adds a command to ALTER TABLE EXECUTE. Any module may call it.
     */
    public static void bindProcedure(Binder binder, Class<? extends TableProcedure<?>> procedure)
    {
        Multibinder.newSetBinder(binder, new TypeLiteral<TableProcedure<?>>() {}).addBinding().to(procedure).in(SINGLETON);
    }
}
