package dev.silt.testing.read;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.testing.SqlTest;
import io.trino.spi.StandardErrorCode;
import io.trino.testing.TestingAccessControlManager;
import org.junit.jupiter.api.Test;

import java.nio.file.Path;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;

final class TestReadTable
        extends SqlTest
{
    @Test
    void readsAnyVersionOfATableThatHasNoName()
    {
        Path folder = silt.warehouse().resolveSibling(newName());
        String table = create("WITH (location = '%s', column_mapping_mode = 'name') AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) t (x, old)", folder);
        execute("DELETE FROM %s WHERE x = 1", table);
        execute("ALTER TABLE %s RENAME COLUMN old TO new", table);
        execute("DROP TABLE " + table);

        for (String spelling : ImmutableList.of("file://" + folder, folder + "/", " FILE:" + folder + " ")) {
            assertQuery("SELECT x, new FROM TABLE(system.read_table(location => '%s'))", spelling).matches("VALUES (2, 'b')");
        }
        assertQuery("SELECT x, old FROM TABLE(system.read_table(location => '%s', version => 0))", folder).matches("VALUES (1, 'a'), (2, 'b')");
        assertQuery("SELECT x FROM TABLE(system.read_table('%1$s', 0)) EXCEPT SELECT x FROM TABLE(system.read_table('%1$s', NULL))", folder).matches("VALUES 1");
        assertQuery("TABLE " + create("AS SELECT * FROM TABLE(system.read_table('%s'))", folder)).matches("VALUES (2, 'b')");
    }

    @Test
    void isAnOrdinaryScan()
    {
        Path folder = folder(create("WITH (partitioned_by = ARRAY['p']) AS SELECT x, x % 4 p FROM UNNEST(sequence(1, 40)) t (x)"));
        String from = "FROM TABLE(system.read_table('%s'))".formatted(folder);
        assertThat(dataFilesRead(folder, "SELECT sum(x) " + from)).hasSize(4);
        assertThat(dataFilesRead(folder, "SELECT sum(x) %s WHERE p = 1", from)).hasSize(1);
        assertThat(dataFilesRead(folder, "SELECT sum(x) %s WHERE x = 40", from)).hasSize(1);
        assertThat(dataFilesRead(folder, "SELECT count(*), max(x) " + from)).isEmpty();
        assertQuery("SELECT count(*), sum(x) %s WHERE p = 1", from).matches("VALUES (BIGINT '10', BIGINT '190')");
        assertThat((String) scalar("EXPLAIN SELECT x " + from)).contains("TableScan").doesNotContain("TableFunction");
    }

    @Test
    void saysWhatIsWrong()
    {
        Path folder = folder(create("AS SELECT 1 x"));
        assertFails("SELECT * FROM TABLE(system.read_table('%s', 1))", folder).hasMessageContainingAll(folder.toString(), "version 1 does not exist");
        assertFails("SELECT * FROM TABLE(system.read_table('%s', -1))", folder).hasMessageContaining("version -1 does not exist");
        assertFails("SELECT * FROM TABLE(system.read_table('%s/missing'))", folder).hasMessageContainingAll(folder + "/missing", "there is no commit");
        assertFails("SELECT * FROM TABLE(system.read_table('ftp://host/table'))").hasMessageContainingAll("ftp://host/table", "No factory", "enable its store");
        for (String location : ImmutableList.of("NULL", "''", "'sales'", "'s3://key:secret@bucket/table'")) {
            assertFails("SELECT * FROM TABLE(system.read_table(%s))", location).hasErrorCode(StandardErrorCode.INVALID_FUNCTION_ARGUMENT);
        }
    }

    @Test
    void isAllowedOnlyWhereRegisterTableIs()
    {
        String call = "SELECT * FROM TABLE(%s.system.read_table('" + folder(create("AS SELECT 1 x")) + "'))";
        String closed = newName();
        silt.createCatalog(closed, ImmutableMap.of("delta.register-table-procedure.enabled", "false"));
        assertFails(call, closed).hasErrorCode(PERMISSION_DENIED).hasMessageContaining("delta.register-table-procedure.enabled");

        String readOnly = newName();
        silt.createCatalog(readOnly, ImmutableMap.of("delta.security", "READ_ONLY"));
        assertFails(call, readOnly).hasErrorCode(PERMISSION_DENIED);

        try {
            silt.runner().getAccessControl().deny(TestingAccessControlManager.privilege("read_table", TestingAccessControlManager.TestingPrivilegeType.CREATE_TABLE));
            assertFails(call, "delta").hasErrorCode(PERMISSION_DENIED);
        }
        finally {
            silt.runner().getAccessControl().reset();
        }
        assertQuery(call, "delta").matches("VALUES 1");
    }
}
