package dev.silt.metadata.maintenance;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.commit.CheckedTotals;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.evolution.RestoredDefinition;
import dev.silt.metadata.evolution.RowTrackingSetup;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.index.FileKeySet;
import dev.silt.metadata.log.VersionChecksum.Totals;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.predicate.TupleDomain;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Commits a new version with the rows, the schema and the properties of an earlier one.
 */
public record Restore(MaintainedTable table)
{
    public record Result(long version, Totals restored, Totals removed, Totals after) {}

    /**
     * Fails, and changes nothing, if a file of that version is gone.
     *
     * @param timestamp by which the caller chose the version, for the history
     */
    public Result run(Snapshot current, long version, Optional<Instant> timestamp)
    {
        return table.store().checked(() -> {
            TableStore store = table.store();
            current.definition().checkWritable(store);
            Snapshot target = table.snapshots().at(store, version);
            RestoredDefinition restoring = new RestoredDefinition(store, current, target);
            TableDefinition definition = restoring.define();

            FileKeySet live = new FileKeySet(store.root());
            FileKeySet wanted = new FileKeySet(store.root());
            Totals after = CheckedTotals.of(store, target, group -> group.dataFiles().forEach(wanted::addFile));
            long now = System.currentTimeMillis();
            List<RemoveFile> removes = new ArrayList<>();
            current.files(store, FileFilter.ALL).drain(group -> {
                FileGroup kept = wanted.find(group);
                kept.dataFiles().forEach(file -> {
                    checkStillFits(restoring, definition, file);
                    live.addFile(file);
                });
                group.without(kept).addFiles().forEach(add -> removes.add(add.toRemove(now, true)));
            });
            if (!removes.isEmpty()) {
                current.definition().checkRowsRemovable(store);
            }
            List<AddFile> adds = target.files(store, FileFilter.ALL)
                    .flatMap(group -> group.without(live.find(group)).addFiles())
                    .map(add -> new AddFile(add.file(), true, add.stats(), add.tags(), add.clusteringProvider()))
                    .toList();
            if (!adds.isEmpty()) {
                // In this order: a vacuum that starts later makes the commit fail, and one that has ended shows in the files
                Vacuum.checkNoneEndangers(store, current, version);
                new FileChecks(store).locate(adds).checkSound(store, "cannot restore version %s, which a vacuum may have removed".formatted(version));
            }

            ImmutableList.Builder<Action> actions = ImmutableList.builder();
            if (!definition.protocol().equals(current.definition().protocol())) {
                actions.add(definition.protocol());
            }
            // Even if it is the same, since it makes the writers that saw the newer rows fail
            actions.add(definition.metadata());
            restoring.clustering().ifPresent(actions::add);
            actions.addAll(removes).addAll(RowTrackingSetup.withRowCounts(store, definition, adds));
            Totals restored = new Totals(adds.size(), adds.stream().mapToLong(add -> add.file().size()).sum());
            Totals removed = new Totals(removes.size(), removes.stream().mapToLong(remove -> remove.file().size()).sum());
            Operation operation = operation(version, timestamp, restored, removed, after);
            return new Result(table.commit(new Transaction(Optional.of(current), operation, ImmutableList.of(TupleDomain.all()), actions.build())), restored, removed, after);
        });
    }

    // A file that both versions have keeps today's log entry
    private static void checkStillFits(RestoredDefinition restoring, TableDefinition definition, DataFile file)
    {
        if (file.baseRowId().isEmpty() && definition.isActive(TableFeature.ROW_TRACKING)) {
            throw restoring.refusal("file %s has lost its row ids since".formatted(file.path()));
        }
        if (!partitioning(restoring.current()).equals(partitioning(restoring.target()))) {
            throw restoring.refusal("file %s was in another partition then".formatted(file.path()));
        }
    }

    private static List<String> partitioning(Snapshot snapshot)
    {
        return snapshot.schema().partitionColumns().stream().map(column -> column.root().physicalName()).toList();
    }

    private Operation operation(long version, Optional<Instant> timestamp, Totals restored, Totals removed, Totals after)
    {
        Operation operation = table.operation(Operation.RESTORE).withParameter("version", Long.toString(version));
        return timestamp.map(time -> operation.withParameter("timestamp", time.toString())).orElse(operation)
                .keepingRowIds(true)
                .withMetrics(ImmutableMap.of(
                        "numRestoredFiles", restored.files(),
                        "restoredFilesSize", restored.bytes(),
                        "numRemovedFiles", removed.files(),
                        "removedFilesSize", removed.bytes(),
                        "numOfFilesAfterRestore", after.files(),
                        "tableSizeAfterRestore", after.bytes()));
    }
}
