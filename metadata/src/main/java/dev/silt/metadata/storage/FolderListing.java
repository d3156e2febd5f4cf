package dev.silt.metadata.storage;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Throwables.getCausalChain;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

/**
 * Looks at a table's folder, and at those around it, as storage shows them.
 */
public final class FolderListing
{
    private static final String LOG = "_delta_log";
    // Delta's log, Hudi's timeline and Iceberg's metadata
    private static final Pattern TABLE_MARK = Pattern.compile("(?:^|/)(" + LOG + "/|\\.hoodie/|metadata/(?=[^/]*\\.metadata\\.json(\\.gz)?$))");
    private static final String ICEBERG_LOG = "metadata";
    private static final List<String> LOG_FOLDERS = ImmutableList.of(LOG, ".hoodie", "_spark_metadata", ICEBERG_LOG);
    private static final Pattern ICEBERG_FILE = Pattern.compile("/metadata/[^/]*(\\.metadata\\.json(\\.gz)?|-m\\d+\\.avro|snap-[^/]*\\.avro)$");
    private static final int MAX_FILES_TO_TELL = 1000;
    // The file systems have no common exception for it
    private static final Pattern REFUSAL = Pattern.compile("\\b403\\b|denied|forbidden|does not have", Pattern.CASE_INSENSITIVE);

    private FolderListing() {}

    /**
     * Passes on each file with its path from the root, and keeps none in memory.
     */
    public static void forEachFile(TableStore store, BiConsumer<String, FileEntry> consumer)
    {
        String prefix = store.root().location().path();
        try {
            for (FileIterator files = store.fileSystem().listFiles(store.root().location()); files.hasNext(); ) {
                if (Thread.interrupted()) {
                    throw ReadAhead.interrupted(new InterruptedException());
                }
                FileEntry file = files.next();
                String path = file.location().path();
                if (!path.startsWith(prefix)) {
                    throw new IOException("the listing shows %s, which is outside it".formatted(file.location()));
                }
                if (!path.endsWith("/")) {
                    consumer.accept(path.substring(prefix.length()), file);
                }
            }
        }
        catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            throw store.storageError("list " + store.root(), e);
        }
    }

    /**
     * The folder, with its slash, that a file shows to belong to a table of some format. For a table at the root it is that of its metadata.
     */
    public static Optional<String> tableFolder(String path)
    {
        Matcher mark = TABLE_MARK.matcher(path);
        return mark.find() ? Optional.of(path.substring(0, mark.start(1) == 0 ? mark.end(1) : mark.start(1))) : Optional.empty();
    }

    /**
     * Whether a {@link #tableFolder} is the metadata of a table at the root.
     */
    public static boolean isMetadataOfRoot(String folder)
    {
        return folder.equals("metadata/") || folder.equals(".hoodie/");
    }

    /**
     * Whether engines take no notice of a file, as one whose name or folder starts with a dot or an underscore.
     *
     * @param holdsData tells the folders that count all the same
     */
    public static boolean isHidden(String path, Predicate<String> holdsData)
    {
        List<String> names = Splitter.on('/').splitToList(path);
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            if ((name.startsWith(".") || name.startsWith("_")) && (i == names.size() - 1 || !holdsData.test(name))) {
                return true;
            }
        }
        return false;
    }

    /**
     * The table, of any format, that has this one's folder inside its own. A folder that the caller may not list counts as none.
     */
    public static Optional<String> enclosingTable(TableStore store)
    {
        String url = store.root().url();
        int top = url.indexOf('/', url.indexOf("://") + 3);
        List<Map.Entry<String, String>> logs = new ArrayList<>();
        for (int end = url.lastIndexOf('/'); top >= 0 && end >= top; end = url.lastIndexOf('/', end - 1)) {
            for (String log : LOG_FOLDERS) {
                logs.add(Map.entry(url.substring(0, end), log));
            }
        }
        try (CloseableIterator<Optional<String>> tables = ReadAhead.map(
                logs.iterator(), ReadAhead.REQUESTS, log -> Optional.of(log.getKey()).filter(folder -> holdsLog(store, folder, log.getValue())))) {
            return Iterators.tryFind(tables, Optional::isPresent).or(Optional.empty());
        }
    }

    private static boolean holdsLog(TableStore store, String folder, String log)
    {
        try {
            Location location = Location.of(folder + "/" + log);
            // A disk refuses to list a plain file
            if (store.root().isLocal() && !store.fileSystem().directoryExists(location).orElse(true)) {
                return false;
            }
            FileIterator files = store.fileSystem().listFiles(location);
            // Anybody may have a folder by Iceberg's name, and a large one
            for (int seen = 0; seen < MAX_FILES_TO_TELL && files.hasNext(); seen++) {
                if (!log.equals(ICEBERG_LOG) || ICEBERG_FILE.matcher(files.next().location().path()).find()) {
                    return true;
                }
            }
            return false;
        }
        catch (IllegalArgumentException _) {
            // Above the root of the file system
            return false;
        }
        catch (IOException | TrinoException e) {
            if (getCausalChain(e).stream().anyMatch(FolderListing::isRefusal)) {
                return false;
            }
            throw store.storageError("list " + folder + "/" + log, e);
        }
    }

    private static boolean isRefusal(Throwable failure)
    {
        return failure instanceof TrinoException coded ? coded.getErrorCode().equals(PERMISSION_DENIED.toErrorCode()) : REFUSAL.matcher(failure.toString()).find();
    }
}
