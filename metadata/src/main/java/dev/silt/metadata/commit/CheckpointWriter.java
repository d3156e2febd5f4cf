package dev.silt.metadata.commit;

import com.google.common.io.ByteSource;
import com.google.common.io.FileBackedOutputStream;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.checkpoint.Checkpoint;
import dev.silt.metadata.checkpoint.CheckpointFileWriter;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.index.FileKeySet;
import dev.silt.metadata.log.CommitReader;
import dev.silt.metadata.log.LastCheckpoint;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.log.LogSegment;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.TableState;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoOutputFile;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Writes a snapshot's checkpoint, in memory that does not grow with the table.
 */
public final class CheckpointWriter
{
    // A larger checkpoint waits on the local disk until it is complete
    private static final int MAX_BUFFERED_BYTES = 32 * 1024 * 1024;

    private CheckpointWriter() {}

    public static void write(TableStore store, Snapshot snapshot)
    {
        LogSegment segment = LogListing.covering(store, OptionalLong.of(snapshot.version())).segment(snapshot.version());
        if (segment.checkpointVersion() == snapshot.version()) {
            return;
        }
        Location location = LogFile.location(store.root(), LogFile.prefix(snapshot.version()) + ".checkpoint.parquet");
        FileBackedOutputStream buffer = new FileBackedOutputStream(MAX_BUFFERED_BYTES);
        try (Closeable _ = buffer::reset) {
            CheckpointFileWriter writer = new CheckpointFileWriter(buffer);
            writeTableActions(snapshot.state(store), writer);
            snapshot.files(store, FileFilter.ALL).drain(writer::write);
            writeTombstones(store, segment, snapshot.definition().configuration(), writer);
            writer.finish();

            // In the log of a table that took this one's place, it would bring the old rows back
            if (snapshot.isStillIn(store)) {
                publish(buffer.asByteSource(), store.fileSystem().newOutputFile(location));
                LastCheckpoint.write(store, snapshot.version(), writer.actionCount(), buffer.asByteSource().size(), writer.fileCount());
            }
        }
        catch (FileAlreadyExistsException _) {
            // Another writer made the same checkpoint
        }
        catch (IOException | UncheckedIOException e) {
            throw store.storageError("write " + location, e);
        }
    }

    private static void writeTableActions(TableState state, CheckpointFileWriter writer)
    {
        writer.write(state.protocol());
        writer.write(state.metadata());
        long oldest = new TableConfiguration(state.metadata().configuration()).interval("delta.setTransactionRetentionDuration").map(CheckpointWriter::millisAgo).orElse(Long.MIN_VALUE);
        state.transactions().values().stream().filter(transaction -> transaction.lastUpdated().orElse(Long.MAX_VALUE) > oldest).forEach(writer::write);
        state.domains().values().forEach(writer::write);
    }

    /**
     * Snapshots keep no tombstones, so they come from the log: the newest for each logical file that was not added again.
     */
    private static void writeTombstones(TableStore store, LogSegment segment, TableConfiguration configuration, CheckpointFileWriter writer)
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
                writer.write(remove);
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

    private static void publish(ByteSource content, TrinoOutputFile file)
            throws IOException
    {
        if (content.size() <= MAX_BUFFERED_BYTES) {
            file.createExclusive(content.read());
            return;
        }
        // Not closed after a failure, since closing would publish a part of the file
        OutputStream output = file.create();
        content.copyTo(output);
        output.close();
    }

    private static long millisAgo(Duration duration)
    {
        return System.currentTimeMillis() - duration.toMillis();
    }
}
