package dev.silt.testing.maintenance;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.feature.Protocols;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.testing.LogFixture;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Every operation on tables that together have every feature that Silt writes to storage by itself.
 */
final class TestMaintenanceFeatures
        extends UpkeepTest
{
    private static final List<String> COMMANDS = ImmutableList.of("vacuum", "restore(version => 0)", "checkpoint", "compact_log");

    private record Kind(String columns, String properties, String features) {}

    @Test
    void everyOperationWorksOnEveryFeature()
    {
        Set<TableFeature> covered = EnumSet.of(TableFeature.GEOSPATIAL, TableFeature.CATALOG_MANAGED);
        for (Kind kind : List.of(
                new Kind(
                        ", twice bigint WITH (generated_as = 'id * 2'), serial bigint WITH (identity = 'ALWAYS'), label varchar DEFAULT 'x', at timestamp(6), v variant",
                        "partitioned_by = ARRAY['part'], column_mapping_mode = 'NAME', change_data_feed_enabled = true, check_constraints = ARRAY['small: id < 100']",
                        "enableRowTracking=true enableInCommitTimestamps=true checkpointPolicy=v2 enableTypeWidening=true feature.variantShredding=supported "
                                + "feature.vacuumProtocolCheck=supported feature.checkpointProtection=supported feature.materializePartitionColumns=supported feature.appendOnly=supported"),
                new Kind("", "clustered_by = ARRAY['id'], column_mapping_mode = 'ID'", "feature.collations=supported"),
                new Kind("", "partitioned_by = ARRAY['part'], column_mapping_mode = 'NAME', deletion_vectors_enabled = false", "enableIcebergCompatV1=true"),
                new Kind("", "column_mapping_mode = 'NAME', deletion_vectors_enabled = false", "enableIcebergCompatV2=true"))) {
            String features = Splitter.on(' ').splitToStream(kind.features()).map(entry -> "'delta." + entry + "'").collect(joining(", "));
            String table = create("(id bigint NOT NULL, part varchar%s) WITH (%s, extra_properties_list = ARRAY[%s])", kind.columns(), kind.properties(), features);
            covered.addAll(Protocols.supported((Protocol) ActionJson.fromJson("protocol", log(table).actions(0, "protocol").getFirst()).orElseThrow()));
            maintain(table);
        }
        assertThat(covered).contains(TableFeature.values());
    }

    @Test
    void onlyVerifyTouchesATableWithAnUnknownWriterFeature()
            throws IOException
    {
        String table = create("AS SELECT 1 id");
        ObjectNode protocol = log(table).actions(0, "protocol").getFirst();
        protocol.withArrayProperty("writerFeatures").add("keepsFilesOfItsOwn");
        log(table).commit(LogFixture.line("protocol", protocol));
        put(folder(table).resolve("index.bin"), Duration.ofDays(30));
        Set<String> before = files(folder(table));
        COMMANDS.forEach(command -> assertFails("ALTER TABLE %s EXECUTE %s", table, command).hasMessageContainingAll(table, "keepsFilesOfItsOwn"));
        assertFails("CALL system.clone_table('test', '%s', 'test', '%s')", newName(), table).hasMessageContainingAll(table, "keepsFilesOfItsOwn");
        assertThat(run(table, "verify")).containsEntry("verified_files", 1L);
        assertThat(files(folder(table))).isEqualTo(before);
    }

    @Test
    void anAppendOnlyTableIsMaintainedToo()
    {
        String table = create("WITH (extra_properties_list = ARRAY['delta.appendOnly=true']) AS SELECT 1 id");
        COMMANDS.forEach(command -> run(table, command));
        assertThat(history(table)).endsWith("VACUUM START", "VACUUM END", "RESTORE", "CHECKPOINT");
        assertThat(contents("rival.test." + table)).containsExactly("[1]");
    }

    private void maintain(String table)
    {
        execute("INSERT INTO %s (id, part) VALUES (1, 'a b'), (2, 'a b'), (3, 'a b'), (4, NULL)", table);
        execute("DELETE FROM %s WHERE id = 1", table);
        List<String> expected = contents(table);
        execute("UPDATE %s SET id = 5 WHERE id = 2", table);
        for (String command : List.of("restore(version => 2)", "compact_log", "vacuum(retention => '0s')", "checkpoint", "verify")) {
            Map<String, Long> result = run(table, command);
            assertThat(result.getOrDefault("deleted_files", 1L)).isPositive();
            silt.instance("rival", SnapshotCache.class).invalidateAll();
            assertThat(contents("rival.test." + table)).as(command).isEqualTo(expected);
        }
        String clone = newName();
        execute("CALL system.clone_table('test', '%s', 'test', '%s')", clone, table);
        execute("UPDATE %s SET id = 6 WHERE id = 3", clone);
        run(clone, "vacuum(retention => '0s')");
        assertThat(rows("SELECT id FROM %s ORDER BY id", clone)).containsExactly("[2]", "[4]", "[6]");
        assertThat(contents(table)).isEqualTo(expected);
    }
}
