package dev.silt.testing.concurrency;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.silt.metadata.commit.ConflictRule;
import dev.silt.testing.FaultInjector;
import dev.silt.testing.KernelReader;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import dev.silt.testing.concurrency.HistoryChecker.Anomaly;
import dev.silt.testing.concurrency.HistoryChecker.Kind;
import io.airlift.log.Logger;
import org.junit.jupiter.api.Test;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Many clients of two servers on one table, under storage faults. {@code -Dsilt.history.commits} and {@code -Dsilt.history.seed} make a longer or another run.
 */
final class TestHistories
        extends SqlTest
{
    private static final int COMMITS = Integer.getInteger("silt.history.commits", 120);
    private static final long SEED = Long.getLong("silt.history.seed", 1);
    private static final int VERSIONS_TO_READ = 20;
    private static final int MAX_ROUNDS_TO_FIND = 40;
    private static final List<String> SERVERS = List.of("delta", "rival", "delta", "rival", "delta", "rival");
    private static final String OPTIMIZE = "ALTER TABLE %s EXECUTE optimize";
    private static final List<String> CHORES = List.of(
            OPTIMIZE,
            OPTIMIZE + "(deleted_fraction => 0)",
            OPTIMIZE + "(zorder_by => ARRAY['k', 'balance'])",
            "ALTER TABLE %s EXECUTE vacuum(retention => '7d')",
            "ALTER TABLE %s EXECUTE checkpoint",
            "ALTER TABLE %s EXECUTE compact_log",
            "ALTER TABLE %s EXECUTE verify",
            "ANALYZE %s");

    @Test
    void withVectors()
    {
        assertNoWriteIsLostRepeatedOrUndone(
                "partitioned_by = ARRAY['part'], change_data_feed_enabled = true, extra_properties_list = ARRAY['delta.enableRowTracking=true', 'delta.enableInCommitTimestamps=true']");
    }

    @Test
    void withoutVectors()
    {
        assertNoWriteIsLostRepeatedOrUndone("deletion_vectors_enabled = false");
    }

    @Test
    void withoutTheRuleForNewRowsKeysAreDuplicated()
    {
        assertFinds(Anomaly.DUPLICATE_KEY, EnumSet.of(ConflictRule.NEW_ROW), List.of(Kind.UPSERT), List.of());
    }

    // These rules back each other up: an update also removes a row that was read, and adds one that would be

    @Test
    void withoutTheRulesForRowsUpdatesAreLost()
    {
        assertFinds(Anomaly.LOST_UPDATE, EnumSet.of(ConflictRule.SAME_ROW, ConflictRule.READ_ROW, ConflictRule.NEW_ROW), List.of(Kind.TRANSFER), List.of());
    }

    @Test
    void withoutTheRulesForOldRowsDeletedRowsComeBack()
    {
        assertFinds(Anomaly.RESURRECTED_ROW, EnumSet.of(ConflictRule.SAME_ROW, ConflictRule.READ_ROW), List.of(Kind.INSERT, Kind.UPDATE, Kind.DELETE), List.of());
    }

    @Test
    void withoutTheRuleForMovedRowsOptimizeBringsRowsBack()
    {
        assertFinds(Anomaly.RESURRECTED_ROW, EnumSet.of(ConflictRule.MOVED_ROW), List.of(Kind.INSERT, Kind.DELETE), List.of(OPTIMIZE));
    }

    private void assertNoWriteIsLostRepeatedOrUndone(String properties)
    {
        String table = newName();
        Clients clients = new Clients(silt.runner(), table, properties, Math.clamp(COMMITS / 200, 3, 50));
        HistoryChecker history = clients.history();
        Multiset<FaultInjector.Fault> faults = HashMultiset.create();
        LogFixture log = new LogFixture(folder(table));
        for (long round = SEED * 1_000_000; log.latestVersion() < COMMITS || optimizes(table) == 0; round++) {
            assertThat(log.latestVersion()).as("commits before the first optimize").isLessThan(10L * COMMITS);
            long seed = round;
            // Maintenance makes many calls, and would never get through if every round had as many faults
            double probability = round % 2 == 0 ? 0.004 : 0.0002;
            FaultInjector injector = FaultInjector.random(FaultInjector.under(folder(table)), seed, probability, EnumSet.allOf(FaultInjector.Fault.class));
            silt.observing(injector, () -> clients.run(SERVERS, seed, Math.clamp(COMMITS / 200, 16, 50), List.of(Kind.values()), CHORES));
            faults.addAll(injector.injected());
            history.checkAtRest(clients.rows(table));
            assertThat(history.anomalies().entries()).as("round %s", round).isEmpty();
        }
        silt.awaitCheckpoints();
        long latest = log.latestVersion();
        LongStream.rangeClosed(0, VERSIONS_TO_READ).forEach(step -> history.checkSnapshot(clients.rows(table + " FOR VERSION AS OF " + latest * step / VERSIONS_TO_READ)));
        assertThat(history.anomalies().entries()).isEmpty();
        assertThat(KernelReader.rows(folder(table))).isEqualTo(KernelReader.rows(execute("TABLE " + table)));
        assertRestoresClonesAndVacuums(clients, table);
        assertThat(faults).isNotEmpty();
        assertThat(clients.errors().elementSet()).allMatch(code -> code.matches("DELTA_LAKE_\\w+|TRANSACTION_CONFLICT"));
        Logger.get(TestHistories.class).warn("%s commits, %s of optimize; statements: %s; errors: %s; faults: %s", latest, optimizes(table), history.outcomes(), clients.errors(), faults);
    }

    private long optimizes(String table)
    {
        return (long) scalar("SELECT count(*) FROM \"%s$history\" WHERE operation = 'OPTIMIZE'", table);
    }

    /**
     * These undo or copy a history, so they come after it.
     */
    private void assertRestoresClonesAndVacuums(Clients clients, String table)
    {
        long version = new LogFixture(folder(table)).latestVersion();
        execute("DELETE FROM %s WHERE k %% 3 = 0", table);
        execute(OPTIMIZE, table);
        execute("ALTER TABLE %s EXECUTE restore(version => %s)", table, version);
        execute(sessionWith("vacuum_min_retention", "0s"), "ALTER TABLE %s EXECUTE vacuum(retention => '0s')", table);
        execute("CALL system.clone_table('test', '%1$s_clone', 'test', '%1$s')", table);
        clients.history().checkAtRest(clients.rows(table));
        clients.history().checkAtRest(clients.rows(table + "_clone"));
        assertThat(clients.history().anomalies().entries()).isEmpty();
    }

    private void assertFinds(Anomaly anomaly, Set<ConflictRule> disabled, List<Kind> kinds, List<String> chores)
    {
        String catalog = newName();
        silt.createCatalogWithout(catalog, disabled);
        String table = newName();
        Clients clients = new Clients(silt.runner(), table, "deletion_vectors_enabled = true", 6);
        for (int round = 0; round < MAX_ROUNDS_TO_FIND && !clients.history().anomalies().containsKey(anomaly); round++) {
            clients.run(nCopies(SERVERS.size(), catalog), round, chores.isEmpty() ? 3 : 12, kinds, chores);
            clients.history().checkAtRest(clients.rows(table));
        }
        assertThat(clients.history().anomalies().keySet()).contains(anomaly);
    }
}
