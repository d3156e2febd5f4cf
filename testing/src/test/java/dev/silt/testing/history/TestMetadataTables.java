package dev.silt.testing.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Table;
import dev.silt.testing.LogFixture;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static org.assertj.core.api.Assertions.assertThat;

final class TestMetadataTables
        extends WrittenLogTest
{
    @Test
    void historyShowsEveryCommitNewestFirst()
            throws IOException
    {
        Table table = new Table()
                .commitAt("2020-01-01T00:00:00Z", LEGACY_PROTOCOL, metadata(ImmutableMap.of(), ID))
                .commitAt("2020-01-02T00:00:00Z", add(entry("a")), info(
                        "'userId':'7','userName':'ann','operation':'WRITE','operationParameters':{'mode':'Append','by':['x'],'none':null},'clusterId':'c',"
                                + "'readVersion':0,'isolationLevel':'Serializable','isBlindAppend':true,'operationMetrics':{'numFiles':1}"));
        assertThat(execute(inZone("UTC"), "SELECT * FROM \"%s$HISTORY\"", table).getMaterializedRows()).map(row -> row.getFields().toString()).satisfiesExactly(
                row -> assertThat(row).startsWith("[1, 2020-01-02T00:00Z[UTC], 7, ann, WRITE, {").contains("mode=Append", "by=[\"x\"]", "none=null")
                        .endsWith("}, c, 0, Serializable, true, {numFiles=1}, null]"),
                row -> assertThat(row).isEqualTo("[0, 2020-01-01T00:00Z[UTC], null, null, null, null, null, null, null, null, null, null]"));
    }

    @Test
    void actionsAndTransactionsShowTheLogAsWritten()
    {
        Table table = new Table().commit(LEGACY_PROTOCOL, metadata(ImmutableMap.of(), ID))
                .commit(add(entry("a%20b")), "{\"add\":null,\"future\":{\"z\":1,\"a\":[2]}}", remove(entry("c").put("dataChange", false)))
                .commit("{\"txn\":{\"version\":3,\"appId\":\"x\"}}", info("'operation':'WRITE'"));
        assertThat(rows("SELECT position, type, data_change, path FROM \"%s$actions\" WHERE version = 1", table))
                .containsExactly("[0, add, true, file://%s/a b]".formatted(table.log.table()), "[1, future, null, null]", "[2, remove, false, file://%s/c]".formatted(table.log.table()));
        assertThat(scalar("SELECT type FROM \"%s$actions\" WHERE action = JSON '{\"z\":1,\"a\":[2]}'", table)).isEqualTo("future");
        assertQuery("SELECT * FROM \"%s$transactions\" WHERE version = 2", table)
                .matches("VALUES (BIGINT '2', JSON '[{\"txn\":{\"version\":3,\"appId\":\"x\"}},{\"commitInfo\":{\"operation\":\"WRITE\"}}]')");
    }

    @Test
    void filtersOnVersionChooseTheCommitsToRead()
    {
        Table table = new Table().commit(LEGACY_PROTOCOL, metadata(ImmutableMap.of(), ID));
        for (int version = 1; version < 50; version++) {
            table.commit(add(entry("f" + version)));
        }
        for (String suffix : ImmutableList.of("history", "transactions", "actions")) {
            assertThat(scalar("SELECT count(DISTINCT version) FROM \"%s$%s\"", table, suffix)).isEqualTo(50L);
            assertThat(commitsRead(table, () -> execute("SELECT * FROM \"%s$%s\" WHERE version IN (3, 7) OR version > 47", table, suffix))).containsExactly(3L, 7L, 48L, 49L);
            assertThat(rows("SELECT * FROM \"%s$%s\" WHERE version IS NULL", table, suffix)).isEmpty();
        }
    }

    @Test
    void streamsALargeCommit()
    {
        Table table = new Table().commit(LEGACY_PROTOCOL, metadata(ImmutableMap.of(), ID))
                .commit(IntStream.range(0, 20_000).mapToObj(file -> add(entry(file + "x".repeat(900)))).toArray(String[]::new));
        assertThat(rows("SELECT count(*), max(position) FROM \"%s$actions\" WHERE version = 1", table)).containsExactly("[20000, 19999]");
        assertThat(rows("SELECT count(*), sum(size) FROM \"%s$files\"", table)).containsExactly("[20000, 2000000]");
        assertThat(rows("SELECT file_count, total_size FROM \"%s$partitions\"", table)).containsExactly("[20000, 2000000]");
        assertFails("SELECT * FROM \"%s$transactions\"", table).hasMessageContainingAll("commit 1 is larger than the limit of 16MB", "$actions");
    }

    @Test
    void namesACorruptCommit()
            throws IOException
    {
        String table = cleanedTable();
        LogFixture log = new LogFixture(folder(table));
        for (String content : ImmutableList.of("", "{\"add\":{\"path\":", "[1]", "{\"txn\":{}")) {
            Files.writeString(log.commitFile(9), content);
            assertFails("SELECT * FROM \"%s$actions\"", table).hasErrorCode(DELTA_LAKE_INVALID_TABLE).hasMessageContainingAll(table, "00009.json is corrupt");
        }
    }

    @Test
    void filesShowsLiveFilesAndTheirVectors()
    {
        String table = create("WITH (partitioned_by = ARRAY['day'], column_mapping_mode = 'NAME') AS SELECT id, DATE '2020-01-01' + INTERVAL '1' DAY * (id / 10) day "
                + "FROM (VALUES 1, 2, 3, 11) t(id)");
        execute("DELETE FROM %s WHERE id IN (2, 11)", table);
        assertThat(rows("SELECT record_count, deleted_count, partition.day, partition_values, data.id, tight_bounds, deletion_vector.cardinality FROM \"%s$files\"", table))
                .containsExactly("[3, 1, 2020-01-01, {day=2020-01-01}, [1, 3, 0], false, 1]");
        assertQuery("SELECT path, size, modification_time FROM \"%s$files\"", table)
                .matches("SELECT DISTINCT \"$path\", \"$file_size\", \"$file_modified_time\" FROM " + table);
        assertThat(Path.of(scalar("SELECT deletion_vector.path FROM \"%s$files\"", table).toString().substring("file://".length()))).isRegularFile();
        assertThat(rows("SELECT version, file_count, row_count, deleted_count, partition_columns, contains(features, 'deletionVectors') FROM \"%s$detail\"", table))
                .containsExactly("[1, 1, 2, 1, [day], true]");
    }

    @Test
    void boundsAreTheLogsOwnValues()
    {
        String statistics =
                """
                {"numRecords":2,"nullCount":{"name":0,"s":{"id":1}},
                "minValues":{"name":"","at":"2020-01-01T00:00:00.001Z","amount":12345678901234567890.12,"s":{"id":1},"id":"oops"},
                "maxValues":{"NAME":"zé","at":"2020-01-01T01:00:00.002+01:00","amount":12345678901234567890.13,"s":{"id":2},"id":5000000000}}
                """;
        ObjectNode file = entry("a").put("stats", statistics);
        file.putObject("tags").put("k", "v");
        Table table = new Table().commit(LEGACY_PROTOCOL,
                metadata(ImmutableMap.of(), field("Name", "string"), field("at", "timestamp"), field("amount", "decimal(30,2)"), field("s", struct(ID)), ID), add(file));
        for (String suffix : ImmutableList.of("files", "partitions")) {
            assertThat(rows("SELECT data.name, data.at.max, data.amount, data.s.min.id, data.s.max.id, data.id FROM \"%s$%s\"", table, suffix))
                    .containsExactly("[[, zé, 0], 2020-01-01T00:00:00.002Z[UTC], [12345678901234567890.12, 12345678901234567890.13, null], 1, 2, [null, null, null]]");
        }
        assertThat(rows("SELECT tags FROM \"%s$files\"", table)).containsExactly("[{k=v}]");
    }

    @Test
    void partitionsCombineTheirFiles()
    {
        BiFunction<String, String, String> file = (part, statistics) -> add(inPartition(entry(newName()), "part", part).put("stats", statistics.replace('\'', '"')));
        Table table = new Table().commit(
                LEGACY_PROTOCOL,
                metadata(ImmutableMap.of(), ImmutableList.of("part"), field("x", "float"), field("part", "integer")),
                file.apply("1", "{'numRecords':2,'minValues':{'x':-2.5},'maxValues':{'x':-1.5},'nullCount':{'x':0}}"),
                file.apply("01", "{'numRecords':3,'minValues':{'x':-3.5},'maxValues':{'x':-2.0},'nullCount':{'x':1}}"),
                file.apply("1", "{'numRecords':4,'nullCount':{'x':4}}"),
                file.apply(null, "{'numRecords':1,'minValues':{'x':1},'maxValues':{'x':1},'nullCount':{'x':0}}"),
                file.apply("", "not json"));
        assertThat(rows("SELECT * FROM \"%s$partitions\"", table)).containsExactlyInAnyOrder("[[1], 3, 300, [[-3.5, -1.5, 5]]]", "[[null], 2, 200, [[null, null, null]]]");
        assertThat(rows("SELECT file_count, total_size, row_count FROM \"%s$detail\"", table)).containsExactly("[5, 500, null]");
    }

    @Test
    void propertiesAndDetailDescribeTheTable()
    {
        Table table = new Table().commit(info("'inCommitTimestamp':1"), STAMPED_PROTOCOL, metadata(ImmutableMap.of("owner", "ann"), ID));
        assertThat(rows("SELECT * FROM \"%s$properties\"", table)).containsExactly(
                "[delta.feature.inCommitTimestamp, supported]", "[delta.minReaderVersion, 1]", "[delta.minWriterVersion, 7]",
                "[location, file://%s]".formatted(table.log.table()), "[owner, ann]");
        assertThat(rows("SELECT * FROM \"%s$detail\"", table))
                .containsExactly("[file://%s, table-id, 0, 1, 7, [inCommitTimestamp], [], {owner=ann}, 0, 0, 0, 0, {}]".formatted(table.log.table()));
        assertThat(rows("SELECT * FROM \"%s$partitions\"", table)).isEmpty();

        table = new Table().commit("{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":2}}", metadata(ImmutableMap.of(), ID));
        assertThat(rows("SELECT features FROM \"%s$detail\"", table)).containsExactly("[[appendOnly, invariants]]");
    }

    @Test
    void otherNamesAreNotFound()
    {
        for (String name : ImmutableList.of("absent$history", "$history", create("(id integer)") + "$nothing")) {
            assertFails("SELECT * FROM \"%s\"", name).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
        }
    }
}
