package dev.silt.testing.history;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.testing.SqlTest;
import io.trino.metadata.QualifiedObjectName;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.security.ViewExpression;
import io.trino.testing.TestingAccessControlManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import java.util.List;

import static io.trino.testing.TestingAccessControlManager.TestingPrivilegeType.SELECT_COLUMN;
import static io.trino.testing.TestingAccessControlManager.privilege;
import static org.assertj.core.api.Assertions.assertThat;

final class TestLogAccess
        extends SqlTest
{
    private static final List<String> ROW_QUERIES = ImmutableList.of(
            "SELECT id FROM TABLE(system.table_changes('test', '%s'))",
            "SELECT data FROM \"%s$files\"",
            "SELECT data FROM \"%s$partitions\"",
            "SELECT action FROM \"%s$actions\"",
            "SELECT * FROM \"%s$transactions\"",
            "SELECT operation_parameters FROM \"%s$history\"",
            "SELECT row_count FROM \"%s$detail\"");
    private static final List<String> LOG_QUERIES = ImmutableList.of(
            "SELECT version, timestamp, operation FROM \"%s$history\"",
            "SELECT * FROM \"%s$properties\"",
            "SELECT version FROM \"%s$detail\"");

    private final TestingAccessControlManager accessControl = silt.runner().getAccessControl();
    private final String user = silt.runner().getDefaultSession().getUser();

    @AfterEach
    void resetRules()
    {
        accessControl.reset();
    }

    @Test
    void aDeniedTableShowsNothing()
    {
        String table = newTable();
        accessControl.deny(privilege(table, SELECT_COLUMN));
        Iterables.concat(ROW_QUERIES, LOG_QUERIES).forEach(query -> assertFails(query, table).hasErrorCode(StandardErrorCode.PERMISSION_DENIED));
    }

    @Test
    void aDeniedColumnHidesValues()
    {
        String table = newTable();
        accessControl.deny(privilege(table + ".secret", SELECT_COLUMN));
        assertValuesHidden(table);
    }

    @Test
    void aRowFilterHidesValues()
    {
        String table = newTable();
        accessControl.rowFilter(new QualifiedObjectName("delta", "test", table), user, ViewExpression.builder().expression("id > 1").build());
        assertValuesHidden(table);
    }

    @Test
    void aColumnMaskHidesValues()
    {
        String table = newTable();
        accessControl.columnMask(new QualifiedObjectName("delta", "test", table), "secret", user, ViewExpression.builder().expression("NULL").build());
        assertValuesHidden(table);
    }

    private String newTable()
    {
        return create("AS SELECT 1 id, 'x' secret");
    }

    private void assertValuesHidden(String table)
    {
        ROW_QUERIES.forEach(query -> assertFails(query, table).hasErrorCode(StandardErrorCode.PERMISSION_DENIED).hasMessageContaining(table));
        LOG_QUERIES.forEach(query -> assertThat(rows(query, table)).isNotEmpty());
    }
}
