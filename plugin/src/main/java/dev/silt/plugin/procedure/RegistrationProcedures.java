package dev.silt.plugin.procedure;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.config.SiltConfig;
import dev.silt.plugin.ddl.TableLifecycle;
import dev.silt.plugin.ddl.TableProperties;
import dev.silt.plugin.table.TableStores;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.Set;

import static com.google.common.base.Strings.isNullOrEmpty;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Collections.nCopies;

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

    public Set<Procedure> all()
    {
        return ImmutableSet.of(
                procedure("register_table", "register", "SCHEMA_NAME", "TABLE_NAME", "TABLE_LOCATION"),
                procedure("unregister_table", "unregister", "SCHEMA_NAME", "TABLE_NAME"));
    }

    public void register(ConnectorSession session, ConnectorAccessControl accessControl, String schema, String table, String location)
    {
        if (!registerEnabled) {
            throw new TrinoException(PERMISSION_DENIED, "register_table procedure is disabled; set delta.register-table-procedure.enabled=true to allow it");
        }
        SchemaTableName name = name(schema, table);
        TableRoot root = TableStores.parseLocation(required(location, "table_location"), INVALID_PROCEDURE_ARGUMENT);
        accessControl.checkCanCreateTable(null, name, ImmutableMap.of(TableProperties.LOCATION, root.url()));
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            lifecycle.register(session, name, root);
        }
    }

    public void unregister(ConnectorSession session, ConnectorAccessControl accessControl, String schema, String table)
    {
        SchemaTableName name = name(schema, table);
        accessControl.checkCanDropTable(null, name);
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            lifecycle.unregister(session, name);
        }
    }

    private Procedure procedure(String name, String method, String... arguments)
    {
        MethodType type = MethodType.methodType(void.class, ConnectorSession.class, ConnectorAccessControl.class).appendParameterTypes(nCopies(arguments.length, String.class));
        try {
            return new Procedure("system", name, Arrays.stream(arguments).map(argument -> new Procedure.Argument(argument, VARCHAR)).toList(), MethodHandles.lookup().bind(this, method, type));
        }
        catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    private static SchemaTableName name(String schema, String table)
    {
        return new SchemaTableName(required(schema, "schema_name"), required(table, "table_name"));
    }

    private static String required(String value, String argument)
    {
        if (isNullOrEmpty(value)) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, argument + " cannot be null or empty");
        }
        return value;
    }
}
