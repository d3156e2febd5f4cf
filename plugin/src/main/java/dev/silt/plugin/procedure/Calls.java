package dev.silt.plugin.procedure;

import com.google.common.collect.ImmutableList;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TransactionTables;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.procedure.Procedure;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Arrays;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * What the procedures of CALL have in common.
 */
public final class Calls
{
    public static final Procedure.Argument SCHEMA = text("SCHEMA_NAME");
    public static final Procedure.Argument TABLE = text("TABLE_NAME");

    private Calls() {}

    public static Procedure.Argument text(String name)
    {
        return new Procedure.Argument(name, VARCHAR);
    }

    /**
     * Binds the public method of a name, which takes the session, the access control and then the arguments.
     */
    public static Procedure procedure(String name, Object target, String method, Procedure.Argument... arguments)
    {
        try {
            Method found = Arrays.stream(target.getClass().getMethods()).filter(candidate -> candidate.getName().equals(method)).collect(onlyElement());
            return new Procedure("system", name, ImmutableList.copyOf(arguments), MethodHandles.lookup().unreflect(found).bindTo(target));
        }
        catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    public static void inPlugin(Runnable work)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(Calls.class.getClassLoader())) {
            work.run();
        }
    }

    /**
     * A table's name from two arguments.
     *
     * @param prefix of the two arguments' names
     */
    public static SchemaTableName name(String prefix, String schema, String table)
    {
        return new SchemaTableName(required(schema, prefix + "schema_name"), required(table, prefix + "table_name"));
    }

    public static String required(String value, String argument)
    {
        if (isNullOrEmpty(value)) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, argument + " cannot be null or empty");
        }
        return value;
    }

    public static SiltTableHandle find(ConnectorSession session, TransactionTables tables, SchemaTableName name)
    {
        return SiltTableHandle.from(tables.find(session, name).orElseThrow(() -> new TableNotFoundException(name)));
    }
}
