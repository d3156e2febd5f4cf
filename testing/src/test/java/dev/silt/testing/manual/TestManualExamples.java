package dev.silt.testing.manual;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.silt.testing.SqlTest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Runs each page's SQL blocks in order, over one JDBC connection. CONTRIBUTING.md says how to write them.
 */
final class TestManualExamples
        extends SqlTest
{
    private static final Pattern EXAMPLE = Pattern.compile("(?s)(?<skip><!-- Not run: [^\n]+ -->\n)?```sql\n(?<sql>.*?)```(?:\n\n```text\n(?<result>.*?)```)?");
    private static final Pattern STATEMENT = Pattern.compile("(?s)(?<sql>.+?)(?:;(?: +-- fails: (?<error>[^\n]+))?\n|\\z)");
    private static final Instant FIRST_COMMIT = Instant.parse("2026-01-01T00:00:00Z");

    // Stands for s3://bucket
    @TempDir
    Path bucket;

    static List<Page> pages()
            throws IOException
    {
        return Page.all().stream().filter(page -> !examples(page).isEmpty()).toList();
    }

    @AfterEach
    void dropSchemas()
    {
        silt.awaitCheckpoints();
        for (String schema : List.of("scratch", "sales", "shop")) {
            execute("DROP SCHEMA IF EXISTS %s CASCADE", schema);
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void examplesRun(Page page)
            throws IOException, SQLException
    {
        createSampleTables(page.text());
        String url = "jdbc:trino://127.0.0.1:%s/delta/sales?timezone=UTC".formatted(silt.runner().getCoordinator().getBaseUrl().getPort());
        try (Connection connection = DriverManager.getConnection(url, "reader", null); Statement statement = connection.createStatement()) {
            for (MatchResult example : examples(page)) {
                List<List<String>> last = List.of();
                for (MatchResult step : STATEMENT.matcher(example.group("sql")).results().toList()) {
                    String sql = step.group("sql").replace("s3://bucket", "file://" + bucket);
                    if (step.group("error") == null) {
                        last = run(statement, sql);
                    }
                    else {
                        assertThatThrownBy(() -> run(statement, sql)).as(sql).cause().hasMessageContaining(step.group("error"));
                    }
                }
                if (example.group("result") != null) {
                    assertThat(last).as(example.group("sql")).isEqualTo(cells(example.group("result")));
                }
            }
        }
    }

    private static List<MatchResult> examples(Page page)
    {
        return EXAMPLE.matcher(page.text()).results().filter(example -> example.group("skip") == null).toList();
    }

    /**
     * What the reference pages take for given. Each is made only for a page that names it.
     */
    private void createSampleTables(String text)
            throws IOException
    {
        execute("CREATE SCHEMA sales");
        execute("CREATE SCHEMA scratch");
        for (String table : List.of("orders", "events")) {
            if (text.contains(table) && !text.contains("CREATE TABLE " + table)) {
                createSampleTable(table);
            }
        }
        if (text.contains("s3://bucket")) {
            execute("CREATE TABLE sales.returns WITH (location = 'file://%s/returns') AS SELECT 1 id, DATE '2026-01-01' day", bucket);
            try (DirectoryStream<Path> files = Files.newDirectoryStream(bucket.resolve("returns"), "*.parquet")) {
                Path parquet = Iterables.getOnlyElement(files);
                for (String folder : List.of("clicks", "visits/month=1")) {
                    Files.copy(parquet, Files.createDirectories(bucket.resolve(folder)).resolve("data.parquet"));
                }
            }
        }
    }

    private void createSampleTable(String table)
            throws IOException
    {
        execute("""
                CREATE TABLE sales.%s WITH (partitioned_by = ARRAY['day'], change_data_feed_enabled = true) AS
                SELECT id, 370 customer, DATE '2026-01-01' day, CAST(9.5 AS decimal(9, 2)) total, CAST(ROW('10115') AS row(zip varchar)) address
                FROM UNNEST(ARRAY[1, 2, 3]) AS t (id)""", table);
        execute("UPDATE sales.%s SET total = 5 WHERE id = 1", table);
        silt.awaitCheckpoints();
        // For time travel
        for (int version = 0; version <= 1; version++) {
            Files.setLastModifiedTime(silt.warehouse().resolve("sales/%s/_delta_log/%020d.json".formatted(table, version)), FileTime.from(FIRST_COMMIT.plusSeconds(version)));
        }
    }

    /**
     * The column names, then the rows.
     */
    private static List<List<String>> run(Statement statement, String sql)
    {
        try {
            if (!statement.execute(sql)) {
                return List.of();
            }
            ResultSet result = statement.getResultSet();
            List<String> names = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                names.add(result.getMetaData().getColumnLabel(column));
            }
            List<List<String>> rows = new ArrayList<>(List.of(names));
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= names.size(); column++) {
                    row.add(requireNonNullElse(result.getString(column), "NULL"));
                }
                rows.add(row);
            }
            return rows;
        }
        catch (SQLException e) {
            throw new AssertionError("%s%n%s".formatted(sql, e.getMessage()), e);
        }
    }

    // Of a table as the CLI prints it
    private static List<List<String>> cells(String table)
    {
        return table.lines().filter(line -> !line.matches("[-+]+")).map(Splitter.on('|').trimResults()::splitToList).toList();
    }
}
