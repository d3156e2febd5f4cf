package dev.silt.testing.history;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Table;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.Map;

import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static org.assertj.core.api.Assertions.assertThat;

final class TestTimeTravel
        extends WrittenLogTest
{
    private static final Map<String, String> STAMPED = ImmutableMap.of("delta.enableInCommitTimestamps", "true");

    @Test
    void picksTheLastCommitAtOrBeforeTheInstant()
            throws IOException
    {
        Table table = withFileTimes("2020-01-01T00:00:00Z", "2020-01-02T00:00:00.500Z", "2020-01-03T00:00:00Z");
        assertThat(versionAt(table, "2020-01-01 00:00:00")).isEqualTo(0);
        assertThat(versionAt(table, "2020-01-02 00:00:00.499999999999")).isEqualTo(0);
        assertThat(versionAt(table, "2020-01-02 00:00:00.500")).isEqualTo(1);
        assertThat(versionAt(table, "2020-01-02 23:59:59.999999")).isEqualTo(1);
        assertThat(versionAt(table, "2021-01-01 00:00:00")).isEqualTo(2);
        assertFails("SELECT * FROM %s FOR TIMESTAMP AS OF TIMESTAMP '2019-12-31 23:59:59 UTC'", table)
                .hasErrorCode(INVALID_ARGUMENTS)
                .hasMessageContainingAll(table.name, "no version as of 2019-12-31T23:59:59Z", "versions are 0 to 2", "committed at 2020-01-01T00:00:00Z");
    }

    @Test
    void readsTimesWithoutAZoneInTheSessionZone()
            throws IOException
    {
        Table table = withFileTimes("2020-01-01T00:00:00Z", "2020-01-01T20:00:00Z", "2020-01-02T03:00:00Z");
        for (String pointer : ImmutableList.of("DATE '2020-01-02'", "TIMESTAMP '2020-01-02 00:00:00'", "TIMESTAMP '2020-01-02 00:00:00.000000001'")) {
            String query = "SELECT count(*) FROM %s FOR TIMESTAMP AS OF %s".formatted(table, pointer);
            assertThat(execute(inZone("Asia/Tokyo"), query).getOnlyValue()).isEqualTo(0L);
            assertThat(execute(inZone("UTC"), query).getOnlyValue()).isEqualTo(1L);
            assertThat(execute(inZone("America/New_York"), query).getOnlyValue()).isEqualTo(2L);
        }
        assertThat(execute(inZone("UTC"), "SELECT count(*) FROM %s FOR TIMESTAMP AS OF TIMESTAMP '2020-01-02 00:00:00 Asia/Tokyo'", table).getOnlyValue()).isEqualTo(0L);
    }

    @Test
    void makesFileTimesMonotonic()
            throws IOException
    {
        Table table = withFileTimes("2020-01-02T00:00:00Z", "2020-01-02T00:00:00Z", "2020-01-01T00:00:00Z", "2020-01-03T00:00:00Z");
        assertThat(versionAt(table, "2020-01-02 00:00:00.000")).isEqualTo(0);
        assertThat(versionAt(table, "2020-01-02 00:00:00.001")).isEqualTo(1);
        assertThat(versionAt(table, "2020-01-02 00:00:00.002")).isEqualTo(2);
        assertThat(scalar("SELECT version FROM \"%s$history\" WHERE timestamp = TIMESTAMP '2020-01-02 00:00:00.002 UTC'", table)).isEqualTo(2L);
        assertThat(commitsRead(table, () -> versionAt(table, "2020-01-02 00:00:00.002"))).isEmpty();
    }

    @Test
    void searchesInCommitTimestamps()
    {
        Table table = new Table().commit(stamp(0), STAMPED_PROTOCOL, metadata(STAMPED, ID));
        for (int version = 1; version < 200; version++) {
            table.commit(stamp(version), oneRow(version));
        }
        assertThat(versionAt(table, "1970-01-01 00:00:00")).isEqualTo(0);
        assertThat(versionAt(table, "1970-01-01 00:01:16.999")).isEqualTo(76);
        assertThat(versionAt(table, "1970-01-01 00:01:17")).isEqualTo(77);
        assertThat(versionAt(table, "2000-01-01 00:00:00")).isEqualTo(199);
        assertThat(commitsRead(table, () -> versionAt(table, "1970-01-01 00:01:17.5"))).hasSizeBetween(1, 9);
    }

    @Test
    void usesFileTimesBeforeInCommitTimestampsWereEnabled()
            throws IOException
    {
        Table table = withFileTimes("1970-01-01T00:00:10Z", "1970-01-01T00:00:20Z");
        Map<String, String> enabled = ImmutableMap.<String, String>builder().putAll(STAMPED)
                .put("delta.inCommitTimestampEnablementVersion", "2")
                .put("delta.inCommitTimestampEnablementTimestamp", "30000")
                .buildOrThrow();
        table.commitAt("1970-01-01T00:00:21Z", stamp(30), STAMPED_PROTOCOL, metadata(enabled, ID), oneRow(2)).commit(stamp(40), oneRow(3));

        assertThat(versionAt(table, "1970-01-01 00:00:19")).isEqualTo(0);
        assertThat(versionAt(table, "1970-01-01 00:00:29")).isEqualTo(1);
        assertThat(versionAt(table, "1970-01-01 00:00:30")).isEqualTo(2);
        assertThat(versionAt(table, "1970-01-01 00:00:40")).isEqualTo(3);
        assertThat(rows("SELECT to_unixtime(timestamp) FROM \"%s$history\" ORDER BY version", table)).containsExactly("[10.0]", "[20.0]", "[30.0]", "[40.0]");
    }

    @Test
    void refusesACommitThatLacksItsTimestamp()
    {
        Table table = new Table().commit(stamp(0), STAMPED_PROTOCOL, metadata(STAMPED, ID)).commit(oneRow(1));
        assertFails("SELECT * FROM %s FOR TIMESTAMP AS OF DATE '2000-01-01'", table).hasMessageContainingAll(table.name, "commit 1 has none");
    }

    @Test
    void saysWhichVersionsExist()
    {
        String table = cleanedTable();
        for (String pointer : ImmutableList.of("VERSION AS OF 9", "VERSION AS OF -1", "VERSION AS OF 12", "TIMESTAMP AS OF DATE '2000-01-01'")) {
            assertFails("SELECT * FROM %s FOR %s", table, pointer).hasErrorCode(INVALID_ARGUMENTS).hasMessageContainingAll(table, "versions are 10 to 11");
        }
        assertFails("SELECT * FROM %s FOR VERSION AS OF 'main'", table).hasMessageContaining("whole number");
    }

    private Table withFileTimes(String first, String... others)
            throws IOException
    {
        Table table = new Table().commitAt(first, LEGACY_PROTOCOL, metadata(ImmutableMap.of(), ID));
        for (int i = 0; i < others.length; i++) {
            table.commitAt(others[i], oneRow(i + 1));
        }
        return table;
    }

    // Each version after the first adds one row
    private long versionAt(Table table, String utcTime)
    {
        return (long) scalar("SELECT count(*) FROM %s FOR TIMESTAMP AS OF TIMESTAMP '%s UTC'", table, utcTime);
    }

    private static String oneRow(int version)
    {
        return add(entry(version + ".parquet").put("stats", "{\"numRecords\":1}"));
    }

    private static String stamp(long seconds)
    {
        return info("'inCommitTimestamp':%s", seconds * 1000);
    }
}
