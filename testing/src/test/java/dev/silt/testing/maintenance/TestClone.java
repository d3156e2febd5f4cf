package dev.silt.testing.maintenance;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

final class TestClone
        extends UpkeepTest
{
    @Test
    void nothingDoneToACloneTouchesItsSource()
            throws IOException
    {
        Path root = silt.warehouse().resolveSibling("a 100%20 #source " + newName());
        String source = create("WITH (location = 'file://%s', partitioned_by = ARRAY['p']) AS SELECT id, p FROM UNNEST(ARRAY['a b', '%%']) t(p), UNNEST(ARRAY[1, 2, 3]) u(id)", root);
        execute("DELETE FROM %s WHERE id = 1", source);
        List<String> expected = contents(source);
        String clone = cloneOf(source, "");
        assertThat(contents(clone)).isEqualTo(expected);
        assertThat(dataFiles(clone)).isEmpty();
        assertThat(rows("SELECT operation, operation_parameters['sourceVersion'] FROM \"%s$history\"", clone)).containsExactly("[CLONE, 1]");

        assertThat(requests(root, () -> {
            execute("UPDATE %s SET id = 4 WHERE id = 2", clone);
            assertThat(contents(clone)).containsExactly("[3, %]", "[3, a b]", "[4, %]", "[4, a b]");
            run(clone, "checkpoint");
            run(clone, "restore(version => 0)");
            assertThat(contents("rival.test." + clone)).isEqualTo(expected);
            execute("DELETE FROM %s", clone);
            run(clone, "vacuum(retention => '0s')");
            assertThat(dataFiles(clone)).isEmpty();
            execute("DROP TABLE %s", clone);
        })).isNotEmpty().allMatch(request -> request.startsWith("READ"));
        assertThat(contents(source)).isEqualTo(expected);
        MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    @Test
    void clonesAnOldVersionAndAClone()
    {
        String source = create("COMMENT 'note' WITH (clustered_by = ARRAY['id'], check_constraints = ARRAY['positive: id > 0']) AS SELECT 1 id");
        execute("ALTER TABLE %s ADD COLUMN later varchar", source);
        execute("UPDATE %s SET id = 2", source);
        String clone = cloneOf(cloneOf(source, ", 0"), ", NULL");
        assertThat(contents(clone)).containsExactly("[1]");
        assertThat((String) scalar("SHOW CREATE TABLE %s", clone)).contains("COMMENT 'note'", "clustered_by = ARRAY['id']", "positive: id > 0");
        assertThat(log(clone).actions(0, "metaData").getFirst().get("id")).isNotEqualTo(log(source).actions(0, "metaData").getFirst().get("id"));
        assertKernelAgrees(clone);

        run(source, "vacuum(retention => '0s')");
        String refused = newName();
        assertFails("CALL system.clone_table('test', '%s', 'test', '%s', 0)", refused, source).hasMessageContainingAll(source, "cannot clone version 0", "is missing");
        assertThat(folder(refused)).doesNotExist();
    }

    @Test
    void numbersItsRowsAnew()
    {
        String source = create("WITH (deletion_vectors_enabled = false, extra_properties_list = ARRAY['delta.enableRowTracking=true']) AS SELECT * FROM UNNEST(sequence(1, 5)) t(id)");
        execute("ALTER TABLE %s SET PROPERTIES extra_properties_list = ARRAY['delta.enableInCommitTimestamps=true']", source);
        execute("DELETE FROM %s WHERE id < 3", source);
        String clone = cloneOf(source, "");
        execute("INSERT INTO %s VALUES 6, 7, 8", clone);
        assertThat(rows("SELECT count(DISTINCT \"$row_id\"), max(\"$row_commit_version\") FROM %s", clone)).containsExactly("[6, 1]");
        assertThat(contents(clone + " FOR TIMESTAMP AS OF now() - INTERVAL '0.001' SECOND")).hasSize(6);
    }

    @Test
    void refusesBadNames()
    {
        String source = create("AS SELECT 1 id");
        assertFails("CALL system.clone_table('test', '%s', 'TEST', '%s')", source.toUpperCase(ENGLISH), source).hasErrorCode(StandardErrorCode.TABLE_ALREADY_EXISTS);
        assertFails("CALL system.clone_table('test', 'a', 'test', 'absent')").hasErrorCode(StandardErrorCode.NOT_FOUND);
        assertFails("CALL system.clone_table('absent', 'a', 'test', '%s')", source).hasErrorCode(StandardErrorCode.SCHEMA_NOT_FOUND);
        assertFails("CALL system.clone_table('test', 'a', 'test', '%s', 5)", source).hasMessageContaining("version 5 does not exist");
        assertFails("CALL system.clone_table('test', 'a', 'test', '%s', -1)", source).hasMessageContaining("version -1 does not exist");
        assertFails("CALL system.clone_table('test', '%1$s$files', 'test', '%1$s')", source).hasMessageContaining("marks metadata tables");
        assertFails("CALL system.clone_table('test', 'a', NULL, 'b')").hasMessage("source_schema_name cannot be null or empty");
    }

    private String cloneOf(String source, String version)
    {
        String clone = newName();
        execute("CALL system.clone_table('test', '%s', 'test', '%s'%s)", clone, source, version);
        return clone;
    }
}
