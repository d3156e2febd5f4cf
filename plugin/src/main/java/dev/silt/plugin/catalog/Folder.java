package dev.silt.plugin.catalog;

import com.google.common.base.Splitter;
import dev.silt.merge.file.FileNames;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.TableRoot;
import io.airlift.json.JsonCodec;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_FILESYSTEM_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * A folder, with the storage calls that catalogs make.
 */
public record Folder(TrinoFileSystem fileSystem, TableRoot root)
{
    private static final JsonCodec<Entry> CODEC = JsonCodec.jsonCodec(Entry.class);

    public Folder child(String name)
    {
        return new Folder(fileSystem, new TableRoot(root.url() + "/" + name + "/"));
    }

    boolean exists()
    {
        return call("look for", () -> fileSystem.directoryExists(root.location()).orElse(false));
    }

    List<String> folderNames()
    {
        return call("list", () -> fileSystem.listDirectories(root.location())).stream()
                .map(folder -> Splitter.on('/').omitEmptyStrings().splitToList(folder.path()).getLast())
                .filter(FolderNames::isVisible)
                .toList();
    }

    /**
     * The folder for a name: the one that we would make or else, if there is just one, that in another letter case.
     */
    Optional<Folder> find(String name, Predicate<Folder> qualifies)
    {
        String exact = FolderNames.toFolder(name);
        if (qualifies.test(child(exact))) {
            return Optional.of(child(exact));
        }
        List<String> others = folderNames().stream().filter(folder -> FolderNames.toName(folder).equals(name) && qualifies.test(child(folder))).sorted().toList();
        if (others.size() > 1) {
            throw new TrinoException(StandardErrorCode.AMBIGUOUS_NAME, "Name %s could mean any of the folders %s in %s; rename all but one".formatted(name, others, root));
        }
        return others.stream().findFirst().map(this::child);
    }

    /**
     * The first file, at any depth, that passes the test.
     */
    public Optional<Location> findFile(Predicate<Location> test)
    {
        return call("list", () -> {
            for (FileIterator files = fileSystem.listFiles(root.location()); files.hasNext(); ) {
                Location file = files.next().location();
                if (test.test(file)) {
                    return Optional.of(file);
                }
            }
            return Optional.empty();
        });
    }

    /**
     * Whether it holds nothing but what a failed write left.
     */
    public boolean isUnused()
    {
        return findFile(file -> !FileNames.isDataFile(file.fileName())).isEmpty();
    }

    /**
     * For the folder of a table that is about to be deleted.
     */
    public void checkHoldsNoOtherTable(SchemaTableName table)
    {
        int depth = root.location().path().length();
        findFile(file -> file.path().indexOf("/" + LogFile.FOLDER + "/", depth) >= 0).ifPresent(file -> {
            throw new TrinoException(NOT_SUPPORTED, "Cannot drop table %s: its folder holds another table, with the file %s; move that table, or call system.unregister_table to keep all files"
                    .formatted(table, file));
        });
    }

    List<String> fileNames()
    {
        List<String> names = new ArrayList<>();
        findFile(file -> !names.add(file.fileName()));
        return names;
    }

    Optional<Entry> read(String file)
    {
        return call("read " + file + " in", () -> {
            try (InputStream input = fileSystem.newInputFile(root.child(file)).newStream()) {
                return Optional.of(CODEC.fromJson(input.readAllBytes()));
            }
            catch (FileNotFoundException _) {
                return Optional.empty();
            }
        });
    }

    Optional<Instant> modified(String file)
    {
        return call("look for " + file + " in", () -> {
            try {
                return Optional.of(fileSystem.newInputFile(root.child(file)).lastModified());
            }
            catch (FileNotFoundException _) {
                return Optional.empty();
            }
        });
    }

    /**
     * Returns false if the file exists.
     */
    boolean create(String file, Entry entry)
    {
        return call("write " + file + " in", () -> {
            try {
                fileSystem.newOutputFile(root.child(file)).createExclusive(CODEC.toJsonBytes(entry));
                return true;
            }
            catch (FileAlreadyExistsException _) {
                return false;
            }
            catch (IOException e) {
                // Stores report a lost race, and a lost reply, in other ways too
                return CODEC.toJson(read(file).orElseThrow(() -> e)).equals(CODEC.toJson(entry));
            }
        });
    }

    void overwrite(String file, Entry entry)
    {
        run("write " + file + " in", () -> fileSystem.newOutputFile(root.child(file)).createOrOverwrite(CODEC.toJsonBytes(entry)));
    }

    void delete(String file)
    {
        run("delete " + file + " in", () -> fileSystem.deleteFile(root.child(file)));
    }

    public void deleteFiles(Predicate<Location> test)
    {
        List<Location> files = new ArrayList<>();
        findFile(file -> test.test(file) && !files.add(file));
        run("delete files in", () -> fileSystem.deleteFiles(files));
    }

    public void deleteAll()
    {
        run("delete", () -> fileSystem.deleteDirectory(root.location()));
    }

    private interface Call<T>
    {
        T call()
                throws IOException;
    }

    private void run(String action, Closeable task)
    {
        call(action, () -> {
            task.close();
            return null;
        });
    }

    private <T> T call(String action, Call<T> task)
    {
        try {
            return task.call();
        }
        catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            throw new TrinoException(DELTA_LAKE_FILESYSTEM_ERROR, "Cannot %s %s: %s".formatted(action, root, e.getMessage()), e);
        }
    }
}
