package dev.silt.plugin.security;

import com.google.inject.Binder;
import com.google.inject.multibindings.OptionalBinder;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.plugin.base.security.AllowAllSecurityModule;
import io.trino.plugin.base.security.FileBasedAccessControlModule;
import io.trino.plugin.base.security.ReadOnlyAccessControl;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSecurityContext;
import io.trino.spi.connector.SchemaRoutineName;

import static com.google.inject.Scopes.SINGLETON;

/**
 * Binds the catalog's own access control, if it has one.
 */
public final class SecurityModule
        extends AbstractConfigurationAwareModule
{
    @Override
    protected void setup(Binder binder)
    {
        OptionalBinder.newOptionalBinder(binder, ConnectorAccessControl.class);
        switch (buildConfigObject(SecurityConfig.class).getMode()) {
            case ALLOW_ALL -> install(new AllowAllSecurityModule());
            case READ_ONLY -> binder.bind(ConnectorAccessControl.class).toInstance(new ReadOnlyRules());
            case FILE -> install(new FileBasedAccessControlModule());
            // With none, the engine sends grants and roles to the server's
            case SYSTEM -> {}
        }
        binder.bind(RowFilters.class).in(SINGLETON);
    }

    /**
     * The catalog's functions only read, and check their own rights.
     */
    private static final class ReadOnlyRules
            extends ReadOnlyAccessControl
    {
        @Override
        public boolean canExecuteFunction(ConnectorSecurityContext context, SchemaRoutineName function)
        {
            return true;
        }
    }
}
