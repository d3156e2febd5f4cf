package dev.silt.testing.write;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.SchemaJson;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Map;
import java.util.Set;

import static org.assertj.core.api.Assertions.assertThat;

final class TestRowTrackingReads
        extends SqlTest
{
    @Test
    void testMaterializedValuesWinOverDefaults()
    {
        // A plain table's file, whose last two columns the second table takes for the materialized ones
        String source = create("AS SELECT * FROM (VALUES (1, BIGINT '7', BIGINT '0'), (2, NULL, NULL), (3, 9, NULL)) t(x, stored_id, stored_version)");
        ObjectNode add = new LogFixture(folder(source)).actions(0, "add").getFirst();
        add.put("path", folder(source).resolve(add.get("path").textValue()).toUri().toString()).put("baseRowId", 100).put("defaultRowCommitVersion", 5);
        Metadata metadata = Metadata.create(SchemaJson.write(List.of(Field.of("x", "integer"))), List.of(), Map.of(
                TableConfiguration.ROW_TRACKING, "true",
                RowTracking.ROW_ID_COLUMN, "stored_id",
                RowTracking.COMMIT_VERSION_COLUMN, "stored_version"));
        String table = newName();
        new LogFixture(folder(table)).commit(
                LogFixture.line("protocol", new Protocol(1, 7, Set.of(), Set.of("rowTracking", "domainMetadata")).toJson()),
                LogFixture.line("metaData", metadata.toJson()),
                LogFixture.line("add", add));

        assertThat(rows("SELECT x, \"$row_id\", \"$row_commit_version\" FROM %s", table)).containsExactly("[1, 7, 0]", "[2, 101, 5]", "[3, 9, 5]");
        assertThat(rows("SELECT * FROM %s WHERE \"$row_id\" = 101", table)).containsExactly("[2]");
        assertThat(rows("SELECT \"$row_id\" FROM %s WHERE x > 1", table)).containsExactly("[101]", "[9]");
        assertFails("SELECT \"$row_id\" FROM %s", source).hasMessageContaining("cannot be resolved");
    }

    @Test
    void testFeaturesThatAskNothingOfReaders()
    {
        for (String feature : List.of("checkpointProtection", "collations", "collations-preview", "geospatial")) {
            assertThat(scalar("SELECT x FROM %s", withReaderFeature(feature))).isEqualTo(1);
        }
        assertFails("SELECT x FROM %s", withReaderFeature("catalogManaged")).hasMessageContaining("catalogManaged").hasMessageContaining("only its catalog knows");
    }

    private String withReaderFeature(String feature)
    {
        String table = create("AS SELECT 1 x");
        new LogFixture(folder(table)).commit(LogFixture.line("protocol", new Protocol(3, 7, Set.of(feature), Set.of(feature)).toJson()));
        return table;
    }
}
