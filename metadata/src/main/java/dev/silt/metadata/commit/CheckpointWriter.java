package dev.silt.metadata.commit;

import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.CheckpointMetadata;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.action.Sidecar;
import dev.silt.metadata.checkpoint.AddColumn;
import dev.silt.metadata.checkpoint.Checkpoint;
import dev.silt.metadata.checkpoint.CheckpointFileWriter;
import dev.silt.metadata.checkpoint.CheckpointFileWriter.Content;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.index.FileKeySet;
import dev.silt.metadata.log.CommitReader;
import dev.silt.metadata.log.LastCheckpoint;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.log.LogSegment;
import dev.silt.metadata.log.VersionChecksum;
import dev.silt.metadata.log.VersionChecksum.Totals;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.TableState;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import jakarta.annotation.Nullable;
import org.apache.parquet.format.CompressionCodec;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

import static java.util.UUID.randomUUID;

/**
 * Writes a snapshot's checkpoint, in memory that does not grow with the table. A V2 checkpoint keeps its files in sidecars,
 * and has the classic name too, which lets older readers find the protocol and refuse the table by it.
 */
public final class CheckpointWriter
{
    private static final int ACTIONS_PER_SIDECAR = 256 * 1024;

    private final TableStore store;
    private final Snapshot snapshot;
    private final TableConfiguration configuration;
    private final CompressionCodec codec;
    private final AddColumn addColumn;
    private final boolean isV2;
    private final CheckpointOutput main;
    @Nullable
    private CheckpointOutput sidecar;
    private long sidecarActions;
    private long sidecarBytes;

    private CheckpointWriter(TableStore store, Snapshot snapshot)
    {
        this.store = store;
        this.snapshot = snapshot;
        this.configuration = snapshot.definition().configuration();
        this.codec = configuration.compressionCodec().orElse(CompressionCodec.ZSTD);
        this.addColumn = new AddColumn(store, snapshot.definition(), snapshot.state(store).domains().values());
        this.isV2 = snapshot.definition().isActive(TableFeature.V2_CHECKPOINT);
        this.main = new CheckpointOutput(addColumn, isV2 ? Content.V2 : Content.V1, codec);
    }

    public static void write(TableStore store, Snapshot snapshot)
    {
        // A feature that we do not know may ask for more in a checkpoint
        snapshot.definition().checkWritable(store);
        // Only a published version may have a checkpoint
        CatalogCommitter.publish(store);
        LogListing listing = LogListing.covering(store, OptionalLong.of(snapshot.version()));
        LogSegment segment = listing.segment(snapshot.version());
        if (segment.checkpointVersion() == snapshot.version()) {
            return;
        }
        Location location = LogFile.location(store.root(), LogFile.prefix(snapshot.version()) + ".checkpoint.parquet");
        CheckpointWriter writer = new CheckpointWriter(store, snapshot);
        try (Closeable _ = writer.main; Closeable _ = writer::dropSidecar) {
            writer.writeTableActions();
            Totals totals = CheckedTotals.of(store, listing, snapshot, group -> writer.fileWriter().write(group));
            writer.writeTombstones(segment);
            writer.publish(location, totals);
        }
        catch (FileAlreadyExistsException _) {
            // Another writer made the same checkpoint
        }
        catch (IOException | UncheckedIOException e) {
            throw store.storageError("write " + location, e);
        }
    }

    private void writeTableActions()
    {
        TableState state = snapshot.state(store);
        CheckpointFileWriter writer = main.writer();
        if (isV2) {
            writer.write(new CheckpointMetadata(snapshot.version()));
        }
        writer.write(state.protocol());
        writer.write(state.metadata());
        long oldest = configuration.interval(TableConfiguration.TRANSACTION_RETENTION).map(CheckpointWriter::millisAgo).orElse(Long.MIN_VALUE);
        state.transactions().values().stream().filter(transaction -> transaction.lastUpdated().orElse(Long.MAX_VALUE) > oldest).forEach(writer::write);
        state.domains().values().forEach(writer::write);
    }

    /**
     * Snapshots keep no tombstones, so they come from the log: the newest for each logical file that was not added again.
     */
    private void writeTombstones(LogSegment segment)
    {
        FileKeySet settled = new FileKeySet(store.root());
        CommitReader.read(store, segment.deltas(), (_, action) -> {
            if (action instanceof AddFile add) {
                settled.addFile(add.file());
            }
            else if (action instanceof RemoveFile remove) {
                settled.removeFile(remove.file());
            }
        });
        long oldest = millisAgo(configuration.tombstoneRetention());
        Consumer<RemoveFile> keep = remove -> {
            if (!settled.contains(remove.file()) && remove.deletionTimestamp().orElse(0) > oldest) {
                fileWriter().write(remove);
            }
        };
        CommitReader.read(store, segment.deltas().reversed(), (_, action) -> {
            if (action instanceof RemoveFile remove) {
                keep.accept(remove);
                settled.addFile(remove.file());
            }
        });
        Checkpoint.open(store, segment.checkpoint()).forEachTombstone(store, keep);
    }

    private void publish(Location location, Totals totals)
            throws IOException
    {
        publishSidecar();
        long size = main.finish();
        boolean timed = snapshot.definition().isActive(TableFeature.IN_COMMIT_TIMESTAMP);
        Optional<CommitInfo> info = timed ? CommitClock.readInfo(store, snapshot.version()) : Optional.empty();
        // In the log of a table that took this one's place, it would bring the old rows back
        if (snapshot.isStillIn(store)) {
            main.publish(store.fileSystem().newOutputFile(location));
            LastCheckpoint.write(store, snapshot.version(), main.writer().actionCount() + sidecarActions, size + sidecarBytes, totals.files());
            if (!timed || info.filter(commit -> commit.number(CommitInfo.IN_COMMIT_TIMESTAMP).isPresent()).isPresent()) {
                VersionChecksum.write(store, snapshot.version(), snapshot.definition().protocol(), snapshot.definition().metadata(), totals, info);
            }
        }
    }

    private CheckpointFileWriter fileWriter()
    {
        if (!isV2) {
            return main.writer();
        }
        if (sidecar != null && sidecar.writer().actionCount() >= ACTIONS_PER_SIDECAR) {
            publishSidecar();
        }
        if (sidecar == null) {
            sidecar = new CheckpointOutput(addColumn, Content.SIDECAR, codec);
        }
        return sidecar.writer();
    }

    private void publishSidecar()
    {
        if (sidecar == null) {
            return;
        }
        try (Closeable _ = this::dropSidecar) {
            Sidecar action = new Sidecar(randomUUID() + ".parquet", sidecar.finish(), System.currentTimeMillis());
            sidecar.publish(store.fileSystem().newOutputFile(store.resolve(action.logPath())));
            main.writer().write(action);
            sidecarActions += sidecar.writer().actionCount();
            sidecarBytes += action.sizeInBytes();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void dropSidecar()
            throws IOException
    {
        try (Closeable _ = sidecar) {
            sidecar = null;
        }
    }

    private static long millisAgo(Duration duration)
    {
        return System.currentTimeMillis() - duration.toMillis();
    }
}
