package dev.silt.testing;

import io.trino.Session;
import io.trino.sql.query.QueryAssertions;
import io.trino.testing.MaterializedResult;
import io.trino.testing.assertions.TrinoExceptionAssert;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Shorthands for tests that send SQL to the shared server.
 */
public abstract class SqlTest
{
    protected final TestingSilt silt = TestingSilt.shared();

    protected MaterializedResult execute(String sql, Object... arguments)
    {
        return execute(silt.runner().getDefaultSession(), sql, arguments);
    }

    protected MaterializedResult execute(Session session, String sql, Object... arguments)
    {
        return silt.runner().execute(session, format(sql, arguments));
    }

    protected Object scalar(String sql, Object... arguments)
    {
        return execute(sql, arguments).getOnlyValue();
    }

    /**
     * Rows as text, such as {@code [1, a]}, in the order of the result.
     */
    protected List<String> rows(String sql, Object... arguments)
    {
        return execute(sql, arguments).getMaterializedRows().stream().map(row -> row.getFields().toString()).toList();
    }

    protected QueryAssertions.QueryAssert assertQuery(String sql, Object... arguments)
    {
        return assertThat(new QueryAssertions(silt.runner()).query(format(sql, arguments))).skippingTypesCheck();
    }

    protected TrinoExceptionAssert assertFails(String sql, Object... arguments)
    {
        return assertTrinoExceptionThrownBy(() -> execute(sql, arguments));
    }

    /**
     * Creates a table under a new name, and returns the name.
     *
     * @param definition what follows the name in CREATE TABLE
     */
    protected String create(String definition, Object... arguments)
    {
        String table = newName();
        execute("CREATE TABLE " + table + " " + definition, arguments);
        return table;
    }

    protected String register(Path folder)
    {
        String table = newName();
        execute("CALL system.register_table('%s', '%s', 'file://%s')", TestingSilt.SCHEMA, table, folder);
        return table;
    }

    protected static String newName()
    {
        return "t_" + randomNameSuffix();
    }

    /**
     * Where a table that was created with no location is.
     */
    protected Path folder(String table)
    {
        return silt.warehouse().resolve(TestingSilt.SCHEMA).resolve(table);
    }

    protected Session sessionWith(String catalogProperty, String value)
    {
        return Session.builder(silt.runner().getDefaultSession()).setCatalogSessionProperty("delta", catalogProperty, value).build();
    }

    /**
     * The requests that an action makes inside a folder, with paths relative to it, such as {@code READ _delta_log/_last_checkpoint}.
     */
    protected List<String> requests(Path folder, Runnable action)
    {
        silt.awaitCheckpoints();
        String prefix = folder.toString().substring(1) + "/";
        List<String> requests = new CopyOnWriteArrayList<>();
        silt.observing(request -> {
            if (request.path().startsWith(prefix)) {
                requests.add(request.kind() + " " + request.path().substring(prefix.length()));
            }
        }, action);
        return requests;
    }

    /**
     * The data files that a statement opens.
     */
    protected Set<String> dataFilesRead(Path folder, String sql, Object... arguments)
    {
        return requests(folder, () -> execute(sql, arguments)).stream().filter(request -> request.matches("READ (?!_delta_log).*\\.parquet")).collect(toImmutableSet());
    }

    private static String format(String sql, Object... arguments)
    {
        return arguments.length == 0 ? sql : sql.formatted(arguments);
    }
}
