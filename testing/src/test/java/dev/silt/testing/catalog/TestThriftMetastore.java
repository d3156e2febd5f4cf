package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableMap;
import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.Table;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

final class TestThriftMetastore
        extends MetastoreContract
{
    @Override
    protected Map<String, String> catalogProperties()
            throws IOException, InterruptedException
    {
        // With no hive.metastore, as most catalog files have it
        return ImmutableMap.of("hive.metastore.uri", HiveServer.shared().uri());
    }

    @Test
    void renameMovesNoFilesOfATableThatHiveNoLongerPurges()
    {
        String table = newName();
        execute("CREATE TABLE %s.%s.%s AS SELECT 1 x", createCatalog(newName(), ImmutableMap.of("delta.unique-table-location", "false")), schema, table);
        Table kept = Table.builder(entry(table)).setParameter("external.table.purge", "false").build();
        metastore().replaceTable(schema, table, kept, PrincipalPrivileges.NO_PRIVILEGES, ImmutableMap.of());
        execute("ALTER TABLE %1$s RENAME TO %1$s_new", table);
        assertThat(folder(table + "_new")).hasFileName(table).isNotEmptyDirectory();
    }
}
