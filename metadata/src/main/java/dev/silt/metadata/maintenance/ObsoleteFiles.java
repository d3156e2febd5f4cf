package dev.silt.metadata.maintenance;

import com.google.common.io.FileBackedOutputStream;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.VersionChecksum.Totals;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.PartitionFolder;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.DurableLocalFileSystem;
import dev.silt.metadata.storage.FolderListing;
import dev.silt.metadata.storage.LocalFileWalk;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;

/**
 * The files of a table's folder that a vacuum may delete. The folder is listed once, into a buffer that spills to the local disk,
 * since only the whole listing tells which of its folders are other tables.
 */
final class ObsoleteFiles
        implements Closeable
{
    /**
     * However short the retention, a younger file that no commit names may be that of a write in flight.
     */
    static final Duration WRITE_GRACE = Duration.ofDays(1);

    private static final int MAX_BUFFERED_BYTES = 1024 * 1024;
    private static final int BATCH_SIZE = 1000;

    private final TableStore store;
    private final RetainedVersions retained;
    private final List<Column> partitionColumns;
    private final Instant cutoff;
    private final Instant graceCutoff = Instant.now().minus(WRITE_GRACE);
    private final FileBackedOutputStream buffer = new FileBackedOutputStream(MAX_BUFFERED_BYTES);
    private final Set<String> otherTables = new HashSet<>();
    private long candidates;
    // When another table keeps files in this very folder, only our log tells which are ours
    private boolean shared;

    /**
     * @param path from the table's root
     */
    record Candidate(String path, long size, boolean recent) {}

    ObsoleteFiles(TableStore store, TableSchema schema, RetainedVersions retained, Instant cutoff)
    {
        this.store = store;
        this.retained = retained;
        this.partitionColumns = schema.partitionColumns();
        this.cutoff = cutoff;
    }

    void list()
            throws IOException
    {
        Future<Optional<String>> enclosing = CompletableFuture.supplyAsync(() -> FolderListing.enclosingTable(store), ReadAhead.executor());
        DataOutputStream output = new DataOutputStream(new BufferedOutputStream(buffer));
        FolderListing.forEachFile(store, (path, file) -> {
            retained.files().markListed(path, LocalFileWalk.linkedNames(file));
            FolderListing.tableFolder(path).filter(folder -> !folder.equals(LogFile.FOLDER + "/")).ifPresent(otherTables::add);
            if (!file.lastModified().isAfter(cutoff) && !retained.files().isNeeded(path)) {
                write(output, new Candidate(path, file.length(), file.lastModified().isAfter(graceCutoff)));
            }
        });
        output.flush();
        if (retained.files().unlisted() > 0) {
            throw store.error(DELTA_LAKE_INVALID_TABLE, ("its folder does not show %s of its live files, so the files that seem unused may be those; nothing was deleted. "
                    + "Run ALTER TABLE EXECUTE verify, and replace linked folders with real ones").formatted(retained.files().unlisted()));
        }
        shared = ReadAhead.await(enclosing).isPresent() || otherTables.stream().anyMatch(FolderListing::isMetadataOfRoot);
        if (shared || cutoff.isAfter(graceCutoff)) {
            retained.readExpiredCommits();
        }
    }

    /**
     * Goes through the files and counts them.
     *
     * @param beforeBatch may retain more versions
     */
    Totals forEachBatch(Runnable beforeBatch, Consumer<List<Candidate>> consumer)
            throws IOException
    {
        Totals totals = Totals.NONE;
        try (DataInputStream input = new DataInputStream(buffer.asByteSource().openBufferedStream())) {
            List<Candidate> batch = new ArrayList<>();
            for (long remaining = candidates; remaining > 0; remaining--) {
                Candidate file = new Candidate(input.readUTF(), input.readLong(), input.readBoolean());
                if (isObsolete(file)) {
                    batch.add(file);
                }
                if (batch.size() == BATCH_SIZE || (remaining == 1 && !batch.isEmpty())) {
                    beforeBatch.run();
                    batch.removeIf(other -> retained.files().isNeeded(other.path()));
                    consumer.accept(batch);
                    totals = totals.plus(new Totals(batch.size(), batch.stream().mapToLong(Candidate::size).sum()));
                    batch.clear();
                }
            }
        }
        return totals;
    }

    @Override
    public void close()
            throws IOException
    {
        buffer.reset();
    }

    private void write(DataOutputStream output, Candidate file)
    {
        try {
            output.writeUTF(file.path());
            output.writeLong(file.size());
            output.writeBoolean(file.recent());
            candidates++;
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean isObsolete(Candidate file)
    {
        String path = file.path();
        for (int slash = path.indexOf('/'); slash >= 0 && !otherTables.isEmpty(); slash = path.indexOf('/', slash + 1)) {
            if (otherTables.contains(path.substring(0, slash + 1))) {
                return false;
            }
        }
        if (DurableLocalFileSystem.isTemporary(path.substring(path.lastIndexOf('/') + 1))) {
            return !file.recent();
        }
        boolean logged = retained.files().isLogged(path);
        return (logged || !(file.recent() || shared))
                && !FolderListing.isHidden(path, folder -> folder.equals("_change_data") || (logged && folder.contains("=")) || isPartition(folder));
    }

    private boolean isPartition(String folder)
    {
        return PartitionFolder.parse(folder).filter(partition -> partitionColumns.stream().anyMatch(column -> column.root().physicalName().equalsIgnoreCase(partition.name()))).isPresent();
    }
}
