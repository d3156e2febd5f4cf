package dev.silt.testing.write;

import dev.silt.testing.LogFixture;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.SqlTest;
import io.trino.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestExactlyOnce
        extends SqlTest
{
    private static final String MERGE = "MERGE INTO %s t USING (VALUES 1, 2) s(id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 1)";

    @Test
    void aRepeatedBatchChangesNothing()
    {
        String table = create("(id int, n int) WITH (checkpoint_interval = 2)");
        for (int run = 0; run < 2; run++) {
            execute(batch("loader", 1), "INSERT INTO %s VALUES (1, 0)", table);
        }
        for (int run = 0; run < 2; run++) {
            execute(batch("loader", 2), MERGE, table);
        }
        LogFixture log = new LogFixture(folder(table));
        assertThat(log.latestVersion()).isEqualTo(2);
        silt.awaitCheckpoints();
        log.deleteBefore(2);

        String again = register(folder(table));
        execute(batch("loader", 1), "INSERT INTO %s VALUES (7, 7)", again);
        execute(batch("loader", 2), "DELETE FROM " + again);
        execute(batch("other", 1), "INSERT INTO %s VALUES (3, 3)", again);
        assertQuery("TABLE " + table).matches("VALUES (1, 1), (2, 1), (3, 3)");
        assertThat(scalar("SELECT transaction_versions FROM \"%s$detail\"", again)).isEqualTo(Map.of("loader", 2L, "other", 1L));
    }

    @Test
    void aBatchThatChangedNothingCounts()
    {
        String table = create("(id, n) AS VALUES (1, 0)");
        execute(batch("loader", 1), "DELETE FROM %s WHERE id = 2", table);
        execute("INSERT INTO %s VALUES (2, 0)", table);
        execute(batch("loader", 1), "DELETE FROM %s WHERE id = 2", table);
        assertQuery("TABLE " + table).matches("VALUES (1, 0), (2, 0)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"INSERT INTO %s VALUES (1, 1), (2, 1)", MERGE})
    void twinsThatRunAtOnceBothSucceedAndLandOnce(String statement)
    {
        String table = create("(id int, n int)");
        AtomicBoolean raced = new AtomicBoolean();
        silt.observing(request -> {
            if (request.kind() == ObservedFileSystem.Kind.WRITE && request.path().endsWith("1.json") && raced.compareAndSet(false, true)) {
                execute(batch("loader", 5), statement, "rival.test." + table);
            }
        }, () -> execute(batch("loader", 5), statement, table));

        LogFixture log = new LogFixture(folder(table));
        assertThat(raced).isTrue();
        assertThat(log.latestVersion()).isEqualTo(1);
        assertQuery("TABLE " + table).matches("VALUES (1, 1), (2, 1)");
        assertThat(folder(table).toFile().list()).filteredOn(name -> name.endsWith(".parquet")).hasSameSizeAs(log.actions(1, "add"));
    }

    @Test
    void halfABatchIsRefused()
    {
        String table = create("(id int)");
        assertThatThrownBy(() -> execute(sessionWith("transaction_version", "1"), "INSERT INTO %s VALUES 1", table)).hasMessageContaining("transaction_app_id and transaction_version");
        assertThat(new LogFixture(folder(table)).latestVersion()).isZero();
    }

    @Test
    void userMetadataLandsInTheHistory()
    {
        String table = create("(id int)");
        execute(sessionWith("commit_user_metadata", "ticket \"7\""), "INSERT INTO %s VALUES 1", table);
        assertThat(rows("SELECT user_metadata FROM \"%s$history\" ORDER BY version", table)).containsExactly("[null]", "[ticket \"7\"]");
        assertThat(new LogFixture(folder(table)).actions(1, "commitInfo").getFirst().path("userMetadata").asText()).isEqualTo("ticket \"7\"");
    }

    private Session batch(String application, long version)
    {
        Session.SessionBuilder session = Session.builder(silt.runner().getDefaultSession());
        for (String catalog : List.of("delta", "rival")) {
            session.setCatalogSessionProperty(catalog, "transaction_app_id", application).setCatalogSessionProperty(catalog, "transaction_version", Long.toString(version));
        }
        return session.build();
    }
}
