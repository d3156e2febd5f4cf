package dev.silt.plugin.statistics;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import com.google.inject.Inject;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.log.NoLogException;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * Keeps each table's extended statistics in memory, and stores what writes add to them behind the statement.
 */
public final class StatisticsStore
{
    private static final Logger log = Logger.get(StatisticsStore.class);
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 100;

    private final CheckpointScheduler upkeep;
    private final SnapshotCache snapshots;
    private final Cache<TableRoot, KnownStatistics> tables = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(MAX_BYTES)
            .weigher((TableRoot _, KnownStatistics state) -> Ints.saturatedCast(state.retainedBytes()))
            .build();
    private final Map<TableRoot, Runnable> waiting = new ConcurrentHashMap<>();

    @Inject
    public StatisticsStore(CheckpointScheduler upkeep, SnapshotCache snapshots)
    {
        this.upkeep = upkeep;
        this.snapshots = snapshots;
    }

    /**
     * For the optimizer, which does without them when storage fails. The load runs beside the caller's other work.
     */
    Future<Optional<ExtendedStatistics>> find(TableStore store, TableDefinition table)
    {
        KnownStatistics state = state(store);
        if (state.isFresh()) {
            return completedFuture(state.total(table));
        }
        return CompletableFuture.supplyAsync(() -> {
            try {
                return reload(store).total(table);
            }
            catch (TrinoException e) {
                log.warn("Planning without new statistics: %s", e.getMessage());
                return update(store, known -> known.withFile(known.file())).total(table);
            }
        }, ReadAhead.executor());
    }

    /**
     * As storage has them now.
     */
    Optional<ExtendedStatistics> load(TableStore store, TableDefinition table)
    {
        upkeep.await(store.root());
        return reload(store).total(table);
    }

    /**
     * Makes no request, and cannot fail for storage.
     */
    void add(TableStore store, TableDefinition table, ExtendedStatistics written)
    {
        update(store, state -> state.plus(written));
        storeLater(store, table);
    }

    /**
     * For a table whose rows are all gone. Makes no request, and cannot fail for storage.
     */
    void discard(TableStore store, TableDefinition table)
    {
        update(store, KnownStatistics::discarded);
        storeLater(store, table);
    }

    void replace(TableStore store, TableDefinition table, ExtendedStatistics statistics)
    {
        upkeep.await(store.root());
        // A file in the log of a table that was dropped would bring its folder back
        if (!statistics.isOf(snapshots.latest(store).definition())) {
            throw store.error(TRANSACTION_CONFLICT, "it was replaced while this statement ran; no statistics were stored");
        }
        Optional<StatisticsFile> file = StatisticsFile.write(store, table, statistics);
        update(store, _ -> KnownStatistics.UNKNOWN.withFile(file));
    }

    void drop(TableStore store)
    {
        upkeep.await(store.root());
        StatisticsFile.delete(store);
        forget(store.root());
    }

    void forget(TableRoot root)
    {
        tables.invalidate(root);
    }

    void forgetAll()
    {
        tables.invalidateAll();
    }

    private void storeLater(TableStore store, TableDefinition table)
    {
        // A catalog that owns the log allows no file of ours in it. A newer task takes the place of one that has not started.
        if (store.allowsMaintenance() && waiting.put(store.root(), () -> storeChanges(store, table)) == null) {
            upkeep.enqueue(store.root(), () -> {
                try {
                    waiting.remove(store.root()).run();
                }
                catch (NoLogException _) {
                    forget(store.root());
                }
                catch (TrinoException e) {
                    log.warn("A later write will try again to store statistics: %s", e.getMessage());
                }
            });
        }
    }

    private void storeChanges(TableStore store, TableDefinition planned)
    {
        if (state(store).obsolete()) {
            StatisticsFile.delete(store);
            update(store, KnownStatistics::afterDeleting);
        }
        if (state(store).isFresh() && !state(store).isWorthStoring(planned)) {
            return;
        }
        reload(store);
        TableDefinition table = snapshots.latest(store).definition();
        KnownStatistics known = update(store, KnownStatistics::beforeStoring);
        if (known.isWorthStoring(table)) {
            Optional<StatisticsFile> file = StatisticsFile.write(store, table, known.total(table).orElseThrow());
            update(store, later -> later.afterStoring(file));
        }
    }

    private KnownStatistics reload(TableStore store)
    {
        Optional<StatisticsFile> file = StatisticsFile.load(store, state(store).file());
        return update(store, state -> state.withFile(file));
    }

    private KnownStatistics state(TableStore store)
    {
        return requireNonNullElse(tables.getIfPresent(store.root()), KnownStatistics.UNKNOWN);
    }

    private KnownStatistics update(TableStore store, UnaryOperator<KnownStatistics> change)
    {
        return tables.asMap().compute(store.root(), (_, state) -> change.apply(requireNonNullElse(state, KnownStatistics.UNKNOWN)));
    }
}
