package dev.silt.metadata.maintenance;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.parquet.ParquetFile;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import org.roaringbitmap.RoaringBitmap;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_BAD_DATA;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;

/**
 * Compares the files in storage with what the log says of them.
 */
public record FileChecks(TableStore store)
{
    private static final int MAX_EXAMPLES = 10;

    /**
     * What the log says of a file.
     *
     * @param rows as the statistics state them
     */
    public record Expected(DataFile file, OptionalLong rows)
    {
        public static Expected of(AddFile add)
        {
            // Some writers understate the rows of a file with a vector, and readers do not rely on the figure
            return new Expected(add.file(), add.file().deletionVector().isPresent() ? OptionalLong.empty() : add.recordCount());
        }
    }

    /**
     * What was checked, and how much of it failed.
     *
     * @param examples what is wrong with the first few of the damaged files
     */
    public record Findings(long files, long bytes, long vectors, long damaged, List<String> examples)
    {
        public static final Findings NONE = new Findings(0, 0, 0, 0, ImmutableList.of());

        public Findings plus(Findings other)
        {
            List<String> some = Stream.concat(examples.stream(), other.examples.stream()).limit(MAX_EXAMPLES).toList();
            return new Findings(files + other.files, bytes + other.bytes, vectors + other.vectors, damaged + other.damaged, some);
        }

        void checkSound(TableStore store, String subject)
        {
            if (damaged > 0) {
                throw store.error(DELTA_LAKE_BAD_DATA, "%s: %s of %s checked files are missing or damaged: %s%s"
                        .formatted(subject, damaged, files, String.join("; ", examples), damaged > examples.size() ? "; and more" : ""));
            }
        }
    }

    /**
     * Reads each file's footer and its vector, whose checksum must hold.
     */
    public Findings verify(List<Expected> files)
    {
        return run(files, Expected::file, this::checkContent);
    }

    /**
     * Asks only whether each file and its vector are there, and the file has its size.
     */
    Findings locate(List<AddFile> files)
    {
        return run(files, AddFile::file, add -> checkPresent(add.file()));
    }

    private <T> Findings run(List<T> items, Function<T, DataFile> fileOf, Consumer<T> check)
    {
        AtomicReference<Findings> all = new AtomicReference<>(Findings.NONE);
        ReadAhead.map(items.iterator(), ReadAhead.REQUESTS, item -> {
            DataFile file = fileOf.apply(item);
            List<String> problems = problems(() -> check.accept(item));
            return new Findings(1, file.size(), file.deletionVector().isPresent() ? 1 : 0, problems.size(), problems);
        }).drain(findings -> all.accumulateAndGet(findings, Findings::plus));
        return all.get();
    }

    private List<String> problems(Runnable check)
    {
        try {
            check.run();
            return ImmutableList.of();
        }
        catch (MalformedException e) {
            return ImmutableList.of(e.getMessage());
        }
        catch (TrinoException e) {
            // Storage that does not answer says nothing of the file
            if (!e.getErrorCode().equals(DELTA_LAKE_BAD_DATA.toErrorCode()) && !e.getErrorCode().equals(DELTA_LAKE_INVALID_TABLE.toErrorCode())) {
                throw e;
            }
            return ImmutableList.of(e.getRawMessage().replace("Delta table %s: ".formatted(store.name()), ""));
        }
    }

    private void checkPresent(DataFile file)
    {
        checkSize(file);
        file.deletionVector().flatMap(vector -> DeletionVectors.location(store, vector)).ifPresent(this::length);
    }

    private void checkContent(Expected expected)
    {
        DataFile file = expected.file();
        Location location = checkSize(file);
        long rows;
        try {
            rows = ParquetFile.open(store.fileSystem().newInputFile(location, file.size()), ParquetFile.FOOTER_ONLY).rowCount();
        }
        catch (IOException | RuntimeException e) {
            throw store.readError(DELTA_LAKE_BAD_DATA, location, e);
        }
        if (expected.rows().orElse(rows) != rows) {
            throw new MalformedException("file %s has %s rows, but the log says %s".formatted(location, rows, expected.rows().getAsLong()));
        }
        RoaringBitmap deleted = DeletionVectors.read(store, file);
        if (!deleted.isEmpty() && Integer.toUnsignedLong(deleted.last()) >= rows) {
            throw new MalformedException("the deletion vector of file %s names a row beyond its %s".formatted(location, rows));
        }
    }

    private Location checkSize(DataFile file)
    {
        Location location = store.resolve(file.path());
        long length = length(location);
        if (length != file.size()) {
            throw new MalformedException("file %s has %s bytes, but the log says %s".formatted(location, length, file.size()));
        }
        return location;
    }

    private long length(Location location)
    {
        try {
            return store.fileSystem().newInputFile(location).length();
        }
        catch (FileNotFoundException _) {
            throw new MalformedException("file %s is missing".formatted(location));
        }
        catch (IOException | IllegalArgumentException e) {
            throw store.readError(DELTA_LAKE_BAD_DATA, location, e);
        }
    }
}
