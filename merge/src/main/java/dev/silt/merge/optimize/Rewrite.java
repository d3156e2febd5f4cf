package dev.silt.merge.optimize;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Streams;
import dev.silt.merge.file.CreatedFiles;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Resolution;
import dev.silt.metadata.commit.RowMoves;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import io.airlift.slice.Slice;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_BAD_WRITE;
import static java.util.Comparator.comparingInt;

/**
 * The reports of all tasks and sinks of an optimize, on the coordinator.
 */
public final class Rewrite
{
    private final TableStore store;
    private final Map<Integer, DataFile> inputs = new TreeMap<>();
    private final NavigableMap<Integer, Label> labels = new TreeMap<>();
    private final List<RewriteReport.Written> outputs = new ArrayList<>();
    private long bytesRead;
    private long rowsRead;

    public Rewrite(TableStore store, Collection<Slice> reports)
    {
        this.store = store;
        // Each clustered file draws on nearly all inputs
        Interner<String> numbers = Interners.newStrongInterner();
        for (RewriteReport report : RewriteReport.decode(reports)) {
            for (RewriteReport.Written file : report.written()) {
                RowMoves.Output moves = file.moves().withInputs(file.moves().inputs().stream().map(numbers::intern).toList());
                outputs.add(new RewriteReport.Written(file.slice(), file.file(), file.stats(), file.rows(), moves));
            }
            report.read().ifPresent(read -> {
                inputs.putAll(read.files());
                labels.put(read.group(), read.label());
                bytesRead += read.bytes();
                rowsRead += read.rows();
            });
        }
        outputs.sort(comparingInt(RewriteReport.Written::slice));
    }

    /**
     * Returns the actions that were committed.
     */
    public List<Action> commit(Transactions transactions, Snapshot snapshot, Operation operation, Function<RowMoves, Resolution> resolution)
    {
        if (inputs.isEmpty()) {
            return ImmutableList.of();
        }
        long now = System.currentTimeMillis();
        // A remove names the file's deletion vector, or other readers would keep the file
        List<Action> actions = Streams.<Action>concat(
                inputs.values().stream().map(file -> new AddFile(file, Optional.empty()).toRemove(now, false)),
                outputs.stream().map(output -> labels.floorEntry(output.slice()).getValue().applyTo(output.file(), output.stats()))).toList();
        Operation described = operation.withMetrics(RewriteMetrics.forHistory(actions)).keepingRowIds(RowTracking.preservedBy(snapshot.definition()).isPresent());
        List<String> created = outputs.stream().flatMap(output -> Stream.concat(Stream.of(store.resolve(output.file().path()).toString()), output.moves().runsFile().stream())).toList();
        return CreatedFiles.deleteUnlessCommitted(store, created, () -> {
            long rowsWritten = outputs.stream().mapToLong(RewriteReport.Written::rows).sum();
            long bytes = inputs.values().stream().mapToLong(DataFile::size).sum();
            // Rows that went missing here would never show as a change
            if (bytesRead != bytes || rowsWritten != rowsRead) {
                throw store.error(DELTA_LAKE_BAD_WRITE, "optimize read %s of %s bytes and wrote %s of %s rows; nothing was changed".formatted(bytesRead, bytes, rowsWritten, rowsRead));
            }
            return transactions.commitAndTell(store, new Transaction(Optional.of(snapshot), described, ImmutableList.of(), actions, resolution.apply(moves()))).transaction().actions();
        });
    }

    private RowMoves moves()
    {
        return new RowMoves(outputs.stream()
                .map(RewriteReport.Written::moves)
                .map(moves -> moves.withInputs(moves.inputs().stream().map(number -> inputs.get(Integer.valueOf(number)).path()).toList()))
                .toList());
    }
}
