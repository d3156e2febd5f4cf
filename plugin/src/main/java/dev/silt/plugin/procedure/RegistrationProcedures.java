package dev.silt.plugin.procedure;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.config.SiltConfig;
import dev.silt.plugin.ddl.TableLifecycle;
import dev.silt.plugin.ddl.TableProperties;
import dev.silt.plugin.table.TableStores;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

/**
 * {@code system.register_table} and {@code system.unregister_table}.
 */
public final class RegistrationProcedures
{
    private final TableLifecycle lifecycle;
    private final boolean registerEnabled;

    @Inject
    public RegistrationProcedures(TableLifecycle lifecycle, SiltConfig config)
    {
        this.lifecycle = lifecycle;
        this.registerEnabled = config.isRegisterTableEnabled();
    }

    Procedure registerProcedure()
    {
        return Calls.procedure("register_table", this, "register", Calls.SCHEMA, Calls.TABLE, Calls.text("TABLE_LOCATION"));
    }

    Procedure unregisterProcedure()
    {
        return Calls.procedure("unregister_table", this, "unregister", Calls.SCHEMA, Calls.TABLE);
    }

    public void register(ConnectorSession session, ConnectorAccessControl accessControl, String schema, String table, String location)
    {
        if (!registerEnabled) {
            throw new TrinoException(PERMISSION_DENIED, "register_table procedure is disabled; set delta.register-table-procedure.enabled=true to allow it");
        }
        SchemaTableName name = Calls.name("", schema, table);
        TableRoot root = TableStores.parseLocation(Calls.required(location, "table_location"), INVALID_PROCEDURE_ARGUMENT);
        accessControl.checkCanCreateTable(null, name, ImmutableMap.of(TableProperties.LOCATION, root.url()));
        Calls.inPlugin(() -> lifecycle.register(session, name, root));
    }

    public void unregister(ConnectorSession session, ConnectorAccessControl accessControl, String schema, String table)
    {
        SchemaTableName name = Calls.name("", schema, table);
        accessControl.checkCanDropTable(null, name);
        Calls.inPlugin(() -> lifecycle.unregister(session, name));
    }
}
