package dev.silt.testing.maintenance;

import io.trino.metadata.QualifiedObjectName;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.security.ViewExpression;
import io.trino.testing.TestingAccessControlManager;
import io.trino.testing.TestingAccessControlManager.TestingPrivilegeType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Map;

import static io.trino.testing.TestingAccessControlManager.privilege;
import static org.assertj.core.api.Assertions.assertThat;

final class TestMaintenanceAccess
        extends UpkeepTest
{
    private final TestingAccessControlManager accessControl = silt.runner().getAccessControl();
    private final String table = create("AS SELECT 1 id, 'x' secret");

    @AfterEach
    void resetRules()
    {
        accessControl.reset();
    }

    @Test
    void deletingNeedsInsertAndDelete()
    {
        for (String sql : List.of("CALL system.vacuum('test', '%s', '7d')", "ALTER TABLE %s EXECUTE vacuum(dry_run => true)", "ALTER TABLE %s EXECUTE restore(version => 0)")) {
            assertNeeds(privilege(table, TestingPrivilegeType.INSERT_TABLE), sql);
            assertNeeds(privilege(table, TestingPrivilegeType.DELETE_TABLE), sql);
        }
    }

    @Test
    void aHistoryEntryNeedsInsert()
    {
        for (String procedure : List.of("checkpoint", "compact_log", "verify")) {
            assertNeeds(privilege(table, TestingPrivilegeType.INSERT_TABLE), "ALTER TABLE %s EXECUTE " + procedure);
        }
        assertNeeds(privilege(table, TestingPrivilegeType.SELECT_COLUMN), "ALTER TABLE %s EXECUTE verify");
    }

    @Test
    void restoringADefinitionNeedsTheRightToAlter()
    {
        execute("ALTER TABLE %s DROP COLUMN secret", table);
        assertNeeds(privilege(table, TestingPrivilegeType.SET_TABLE_PROPERTIES), "ALTER TABLE %s EXECUTE restore(version => 0)");
        accessControl.deny(privilege(table, TestingPrivilegeType.SET_TABLE_PROPERTIES));
        assertThat(run(table, "restore(version => 1)")).containsEntry("restored_version", 1L);
    }

    @Test
    void aCloneShowsNothingThatItsSourceHides()
    {
        String target = newName();
        String sql = "CALL system.clone_table('test', '" + target + "', 'test', '%s', 0)";
        execute("ALTER TABLE %s DROP COLUMN secret", table);
        assertNeeds(privilege(target, TestingPrivilegeType.CREATE_TABLE), sql);
        assertNeeds(privilege(table + ".secret", TestingPrivilegeType.SELECT_COLUMN), sql);
        accessControl.rowFilter(new QualifiedObjectName("delta", "test", table), silt.runner().getDefaultSession().getUser(), ViewExpression.builder().expression("id > 1").build());
        assertFails(sql, table).hasErrorCode(StandardErrorCode.PERMISSION_DENIED);
        assertThat(folder(target)).doesNotExist();
    }

    @Test
    void convertingNeedsWhatRegisteringDoes()
    {
        assertNeeds(privilege(table, TestingPrivilegeType.CREATE_TABLE), "CALL system.convert_table('test', '%s', 'file:///absent')");
        String catalog = newName();
        silt.createCatalog(catalog, Map.of("delta.register-table-procedure.enabled", "false", "delta.vacuum.min-retention", "30d"));
        assertFails("CALL %s.system.convert_table('test', 'a', 'file:///absent')", catalog).hasErrorCode(StandardErrorCode.PERMISSION_DENIED);
        assertFails("CALL %s.system.vacuum('test', '%s', '29d')", catalog, table).hasMessageContaining("(30.00d)");
    }

    private void assertNeeds(TestingAccessControlManager.TestingPrivilege privilege, String sql)
    {
        long version = log(table).latestVersion();
        accessControl.deny(privilege);
        assertFails(sql, table).hasErrorCode(StandardErrorCode.PERMISSION_DENIED);
        accessControl.reset();
        assertThat(log(table).latestVersion()).isEqualTo(version);
    }
}
