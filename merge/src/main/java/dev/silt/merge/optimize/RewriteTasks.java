package dev.silt.merge.optimize;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.silt.merge.cluster.Grid;
import dev.silt.merge.cluster.Sampler;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.FileRange;
import dev.silt.split.SplitPacker;
import io.airlift.units.DataSize;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TimestampWithTimeZoneType;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

import static com.google.common.base.Strings.emptyToNull;
import static java.lang.Math.addExact;

/**
 * The coordinator's plan for an optimize, as tasks.
 */
public final class RewriteTasks
{
    private final TableStore store;
    private final Snapshot snapshot;
    private final Goal goal;
    private final ParquetReaderOptions readerOptions;
    private final DataSize maxSplitSize;
    private int nextGroup;
    private int nextFile;

    public RewriteTasks(TableStore store, Snapshot snapshot, Goal goal, ParquetReaderOptions readerOptions, DataSize maxSplitSize)
    {
        this.store = store;
        this.snapshot = snapshot;
        this.goal = goal;
        this.readerOptions = readerOptions;
        this.maxSplitSize = maxSplitSize;
    }

    /**
     * A group is sampled when its first task is asked for.
     *
     * @param filter holds for all rows of the files that may match it
     */
    public CloseableIterator<RewriteTask> open(TupleDomain<Column> filter)
    {
        Map<List<String>, List<Candidate>> partitions = new LinkedHashMap<>();
        snapshot.files(store, new FileFilter(filter)).flatMap(this::candidates)
                .filter(file -> goal.clustering().isPresent() || goal.isSmall(file.file().size()) || goal.mustRewrite(file))
                .drain(file -> partitions.computeIfAbsent(partition(file.file()), _ -> new ArrayList<>()).add(file));
        return CloseableIterator.of(partitions.values()).flatMap(files -> Planner.plan(goal, files)).flatMap(this::tasks);
    }

    private List<Candidate> candidates(FileGroup files)
    {
        // Parsing statistics is most of the work, and compaction needs them only beside a deletion vector
        return Lists.transform(files.addFiles(), add -> new Candidate(
                add.file(),
                goal.clustering().isPresent() || add.file().deletionVector().isPresent() ? add.recordCount().orElse(-1) : -1,
                Label.of(add)));
    }

    /**
     * One spelling for each value, unless it may mean different instants to different readers.
     */
    private List<String> partition(DataFile file)
    {
        return snapshot.schema().partitionColumns().stream()
                .map(column -> column.type() instanceof TimestampWithTimeZoneType
                        ? emptyToNull(PartitionValues.find(file.partitionValues(), column.root()))
                        : PartitionValues.format(column.type(), column.valueIn(store, file)))
                .toList();
    }

    private List<RewriteTask> tasks(Group group)
    {
        int slices = group.clustered() ? Math.clamp(Math.ceilDiv(Candidate.liveBytes(group.files()), goal.targetFileBytes()), 1, Sampler.MAX_SLICES) : 1;
        int number = nextGroup;
        nextGroup = addExact(nextGroup, slices);
        List<FileRange> files = new ArrayList<>();
        for (Candidate file : group.files()) {
            files.add(new FileRange(file.file(), 0, file.file().size(), OptionalLong.empty(), OptionalInt.of(nextFile++)));
        }
        if (slices == 1 && files.size() <= Planner.MAX_FILES_PER_BIN) {
            return ImmutableList.of(new RewriteTask(number, group.label(), files, group.clustered(), Optional.empty()));
        }
        Clustering clustering = goal.clustering().orElseThrow();
        Grid grid = new Sampler(store, snapshot.schema().mapping(), readerOptions, clustering.curve(), clustering.columns()).grid(files, slices);
        return Streams.stream(new SplitPacker(files.iterator(), maxSplitSize))
                .map(split -> new RewriteTask(number, group.label(), split.ranges(), true, Optional.of(grid)))
                .toList();
    }
}
