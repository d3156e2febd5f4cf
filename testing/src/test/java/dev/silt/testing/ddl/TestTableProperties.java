package dev.silt.testing.ddl;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.testing.LogFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.TreeMap;

import static org.assertj.core.api.Assertions.assertThat;

final class TestTableProperties
        extends DdlTest
{
    private static final String PLAIN = "(a int, b varchar) WITH (deletion_vectors_enabled = false)";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            owner                          | me        | 1/2
            delta.appendOnly               | true      | 1/2
            delta.enableChangeDataFeed     | false     | 1/2
            delta.enableChangeDataFeed     | true      | 1/4
            delta.constraints.positive     | a > 0     | 1/3
            delta.columnMapping.mode       | name      | 2/5
            delta.minWriterVersion         | 4         | 1/4
            delta.minWriterVersion         | 1         | 1/2
            delta.minReaderVersion         | 2         | 2/5
            delta.enableRowTracking        | true      | 1/7 [appendOnly, domainMetadata, invariants, rowTracking]
            delta.enableInCommitTimestamps | true      | 1/7 [appendOnly, inCommitTimestamp, invariants]
            delta.checkpointPolicy         | V2        | 3/7 [v2Checkpoint] [appendOnly, invariants, v2Checkpoint]
            delta.feature.changeDataFeed   | supported | 1/7 [appendOnly, changeDataFeed, invariants]
            delta.feature.COLUMNMAPPING    | enabled   | 2/7 [appendOnly, columnMapping, invariants]
            delta.feature.clustering       | supported | 1/7 [appendOnly, clustering, domainMetadata, invariants]
            """)
    void raisesTheProtocolNoFurtherThanNeeded(String key, String value, String expected)
    {
        String table = create(PLAIN);
        alter(table, setExtra(key, value));
        assertThat(protocol(table)).isEqualTo(expected);
        assertThat(configuration(table).keySet()).noneMatch(stored -> stored.matches("delta\\.(feature|min).*"));
        assertRoundTrips(table);
    }

    @Test
    void movingToTableFeaturesKeepsTheImpliedOnes()
    {
        String table = create("(a int) WITH (deletion_vectors_enabled = false, column_mapping_mode = 'ID')");
        alter(table, "SET PROPERTIES deletion_vectors_enabled = true");
        assertThat(protocol(table))
                .isEqualTo("3/7 [columnMapping, deletionVectors] [appendOnly, changeDataFeed, checkConstraints, columnMapping, deletionVectors, generatedColumns, invariants]");
    }

    @Test
    void mappingRaisesTheReaderVersionOfAHighWriterVersion()
    {
        String table = create(PLAIN);
        alter(table, setExtra("delta.minWriterVersion", "6"));
        alter(table, "RENAME COLUMN a TO c");
        assertThat(protocol(table)).isEqualTo("2/6");
    }

    @Test
    void aPropertyWithNoSupportInTheProtocolSleepsUntilItIsSet()
    {
        String table = create(PLAIN);
        editMetadata(table, metadata -> metadata.withObject("configuration").put("delta.enableDeletionVectors", "true"));
        execute("COMMENT ON TABLE %s IS 'x'", table);
        assertThat(protocol(table)).isEqualTo("1/2");
        alter(table, "SET PROPERTIES deletion_vectors_enabled = true");
        assertThat(protocol(table)).startsWith("3/7 [deletionVectors]");
    }

    @Test
    void storesCanonicalSpellingsAndMergesChanges()
    {
        String table = create("""
                (a int) WITH (checkpoint_interval = 5, extra_properties = MAP(
                ARRAY[' DELTA.APPENDONLY', 'delta.isolationlevel', 'delta.logRetentionDuration', 'Team', 'delta.enabledeletionvectors'],
                ARRAY['TRUE ', 'serializable', '2 Weeks', ' x ', 'false']))""");
        alter(table, "SET PROPERTIES checkpoint_interval = DEFAULT, extra_properties = MAP(ARRAY['delta.appendonly', 'team'], ARRAY[NULL, 'y'])");
        assertThat(configuration(table)).isEqualTo(ImmutableMap.of(
                "delta.isolationLevel", "Serializable", "delta.logRetentionDuration", "interval 2 weeks", "Team", " x ", "team", "y", "delta.enableDeletionVectors", "false"));
        alter(table, "SET PROPERTIES deletion_vectors_enabled = DEFAULT");
        assertThat(configuration(table)).containsEntry("delta.enableDeletionVectors", "true");
    }

    @Test
    void refusesWhatItCannotHonour()
    {
        String table = create("(a int, flag boolean, _change_type varchar, p int) WITH (partitioned_by = ARRAY['p'])");
        assertRefused(table, setExtra("delta.appendOnly", "yes"), "must be true or false, not 'yes'");
        assertRefused(table, setExtra("delta.apendOnly", "true"), "did you mean delta.appendOnly?");
        assertRefused(table, setExtra("delta.logRetentionDuration", "1 month"), "must be an interval");
        assertRefused(table, setExtra("delta.columnMapping.maxColumnId", "1"), "maintained by writers");
        assertRefused(table, setExtra("delta.feature.catalogManaged", "supported"), "is not supported");
        assertRefused(table, setExtra("delta.universalFormat.enabledFormats", "iceberg"), "what Silt does not write");
        assertRefused(table, setExtra("delta.dataSkippingStatsColumns", "a, nothing"), "there is no column nothing");
        assertRefused(table, setExtra("delta.dataSkippingStatsColumns", "a,,"), "not a list of column names");
        assertRefused(table, setExtra("delta.checkpointInterval", "3") + ", checkpoint_interval = 4", "given twice");
        assertRefused(table, "SET PROPERTIES checkpoint_interval = 0", "must be a whole number from 1");
        assertRefused(table, "SET PROPERTIES extra_properties = DEFAULT", "to remove a property");
        assertRefused(table, "SET PROPERTIES extra_properties_list = ARRAY['novalue']", "key=value");
        assertRefused(table, "SET PROPERTIES partitioned_by = ARRAY['a']", "cannot be changed");
        assertRefused(table, "SET PROPERTIES location = '/elsewhere'", "cannot be changed");
        assertRefused(table, "SET PROPERTIES column_mapping_mode = 'ID'", "only from NONE to NAME");
        assertRefused(table, "SET PROPERTIES change_data_feed_enabled = true", "_change_type");
        assertRefused(table, setExtra("delta.targetFileSize", "large"), "must be a size");
        assertRefused(table, setExtra("delta.enableIcebergCompatV2", "true"), "only when a table is created");
        assertRefused(table, "SET PROPERTIES clustered_by = ARRAY['a']", "cannot be partitioned");
        assertRefused(table, "SET PROPERTIES clustered_by = ARRAY['flag']", "cannot be clustered by flag");
        assertRefused(table, "SET PROPERTIES parquet_bloom_filter_columns = ARRAY['flag']", "cannot have a Bloom filter");
        alter(table, "SET PROPERTIES column_mapping_mode = 'NAME'");
        assertRefused(table, "SET PROPERTIES column_mapping_mode = DEFAULT", "from NAME to NONE");
    }

    @Test
    void clusteringNamesPhysicalColumns()
    {
        String table = create("WITH (clustered_by = ARRAY['b'], column_mapping_mode = 'NAME') AS SELECT 1 a, 2 b");
        assertThat(clustering(table)).isEqualTo("{\"clusteringColumns\":[[%s]]}", fields(table).at("/1/metadata/delta.columnMapping.physicalName"));
        assertRefused(table, setExtra("delta.dataSkippingStatsColumns", "b") + ", clustered_by = ARRAY['a']", "has no statistics");
        alter(table, "SET PROPERTIES clustered_by = DEFAULT");
        assertThat(clustering(table)).isEqualTo("{\"clusteringColumns\":[]}");
        assertRoundTrips(table);
        alter(table, "DROP COLUMN b");
    }

    @Test
    void aNewClusteringColumnNeedsStatisticsInEveryFile()
    {
        String table = create("AS SELECT 1 a, CAST(NULL AS int) b");
        alter(table, "ADD COLUMN c int");
        assertRefused(table, "SET PROPERTIES clustered_by = ARRAY['c']", "write the rows again");
        alter(table, "SET PROPERTIES clustered_by = ARRAY['a', 'b']");
        assertThat(clustering(table)).contains("\"a\"", "\"b\"");
    }

    @Test
    void icebergCompatibilityLimitsWideningEvenWhileOff()
    {
        String table = create("(id int)");
        alter(table, setExtra("delta.feature.icebergCompatV1", "supported"));
        assertRefused(table, "ALTER COLUMN id SET DATA TYPE double", "type changes that Iceberg has");
        alter(table, "ALTER COLUMN id SET DATA TYPE bigint");
    }

    @Test
    void theChangeFeedNeedsItsColumnNamesInFilesToo()
    {
        String table = create("(id int, _change_type varchar)");
        alter(table, "RENAME COLUMN _change_type TO kind");
        assertRefused(table, "SET PROPERTIES change_data_feed_enabled = true", "_change_type");
    }

    @Test
    void enablingRowTrackingGivesEveryRowAnId()
    {
        String table = create("AS SELECT * FROM UNNEST(sequence(1, 5)) t(a)");
        execute("DELETE FROM %s WHERE a = 2", table);
        execute("INSERT INTO %s VALUES 6, 7", table);
        ObjectNode withoutStatistics = current(table, "add").put("dataChange", false).without("stats");
        log(table).commit(LogFixture.line("add", withoutStatistics));

        alter(table, setExtra("delta.enableRowTracking", "true"));
        assertThat(lastCommit(table, "add")).hasSize(2).allMatch(add -> add.has("baseRowId") && !add.get("dataChange").asBoolean());
        assertThat(configuration(table)).containsKeys("delta.rowTracking.materializedRowIdColumnName", "delta.rowTracking.materializedRowCommitVersionColumnName");
        execute("INSERT INTO %s VALUES 8", table);
        assertThat(rows("SELECT count(*), count(DISTINCT \"$row_id\"), max(\"$row_id\") FROM " + table)).containsExactly("[7, 7, 7]");
        assertRefused(table, setExtra("delta.rowTrackingSuspended", "true"), "cannot both be true");
    }

    @Test
    void showCreateTableRoundTrips()
    {
        assertRoundTrips(create("""
                (id bigint NOT NULL COMMENT 'it''s the key' WITH (identity = 'by default', identity_start = 10, identity_step = -2),
                 at timestamp(6) with time zone, note varchar DEFAULT 'a\\b''c', price decimal(5, 2) DEFAULT 1.50 NOT NULL, tags map(varchar, row(x variant)),
                 seen timestamp(6) with time zone WITH (default_expression = 'current_timestamp()'),
                 day date WITH (generated_as = 'CAST(at AS DATE)'))
                COMMENT 'everything'
                WITH (partitioned_by = ARRAY['day'], checkpoint_interval = 7, change_data_feed_enabled = true, column_mapping_mode = 'ID', parquet_bloom_filter_columns = ARRAY['note'],
                 check_constraints = ARRAY['cheap: price < 100', '`odd: name`: note <> ''x:y'''],
                 extra_properties = MAP(ARRAY['a=b', 'delta.enableRowTracking', 'delta.feature.typeWidening', 'empty'], ARRAY['c=d', 'true', 'supported', '']))"""));
        assertRoundTrips(create("(a int, r row(x int), \"b.c\" date) WITH (clustered_by = ARRAY['r.x', 'b.c', 'A'])"));
    }

    private String clustering(String table)
    {
        return current(table, "domainMetadata").get("configuration").asText();
    }

    private void assertRoundTrips(String table)
    {
        String copy = newName();
        String statement = ((String) scalar("SHOW CREATE TABLE " + table)).replace(table, copy);
        execute(statement);
        assertThat(scalar("SHOW CREATE TABLE " + copy)).isEqualTo(statement);
        assertThat(protocol(copy)).isEqualTo(protocol(table));
        assertThat(withoutRandomNames(ImmutableList.of(new TreeMap<>(configuration(copy)), fields(copy))))
                .isEqualTo(withoutRandomNames(ImmutableList.of(new TreeMap<>(configuration(table)), fields(table))));
    }

    private static String withoutRandomNames(Object value)
    {
        return value.toString()
                .replaceAll("(physicalName\":\")[^\"]*", "$1")
                .replaceAll("col-[-0-9a-f]{36}", "")
                .replaceAll("(, )?delta\\.(enableDeletionVectors=false|inCommitTimestampEnablement\\w+=\\d+)(, )?", "");
    }
}
