package dev.silt.metadata.convert;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.PartitionFolder;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.storage.DurableLocalFileSystem;
import dev.silt.metadata.storage.FolderListing;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.type.Type;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Comparator.comparing;
import static java.util.Locale.ENGLISH;

/**
 * The data files of a folder that is no table yet, and the partition columns that their paths name.
 *
 * @param files sorted by path
 */
record ParquetFolder(List<ParquetFolder.Entry> files, List<String> partitionNames)
{
    // The log of Spark's file sink, and Hive's transactional folders: only they know which files count
    private static final Pattern TRACKED_ELSEWHERE = Pattern.compile("(?:^|/)(_spark_metadata|(delete_)?delta_\\d+_\\d+[^/=]*|base_\\d{7}[^/=]*)/");

    /**
     * @param path from the folder
     */
    record Entry(String path, long size, long modificationTime)
    {
        List<PartitionFolder> partition()
        {
            List<String> names = Splitter.on('/').splitToList(path);
            return names.subList(0, names.size() - 1).stream().flatMap(name -> PartitionFolder.parse(name).stream()).toList();
        }

        private List<String> partitionNames()
        {
            return partition().stream().map(folder -> folder.name().toLowerCase(ENGLISH)).toList();
        }
    }

    static ParquetFolder list(TableStore store)
    {
        FolderListing.enclosingTable(store).ifPresent(outer -> {
            throw new MalformedException("it is inside the table at %s, whose files it may hold".formatted(outer));
        });
        List<Entry> files = new ArrayList<>();
        Set<String> folders = new HashSet<>();
        FolderListing.forEachFile(store, (path, file) -> {
            for (int slash = path.lastIndexOf('/'); slash >= 0 && folders.add(path.substring(0, slash + 1)); ) {
                slash = path.lastIndexOf('/', slash - 1);
            }
            if (isOfAnotherTable(path)) {
                throw new MalformedException("file %s shows that it holds a table of its own, whose log alone knows which files count".formatted(path));
            }
            if (file.length() > 0 && !isHidden(path)) {
                files.add(new Entry(path, file.length(), file.lastModified().toEpochMilli()));
            }
        });
        if (store.root().isLocal()) {
            checkNoLinkedFolder(store, "", folders);
        }
        if (files.isEmpty()) {
            throw new MalformedException("it holds no Parquet file");
        }
        files.sort(comparing(Entry::path));
        Entry first = files.getFirst();
        List<String> names = first.partitionNames();
        if (ImmutableSet.copyOf(names).size() < names.size()) {
            throw new MalformedException("the path of file %s names a partition column twice".formatted(first.path()));
        }
        for (Entry file : files) {
            if (!file.partitionNames().equals(names)) {
                throw new MalformedException("files %s and %s have different partition columns: %s and %s".formatted(first.path(), file.path(), names, file.partitionNames()));
            }
        }
        return new ParquetFolder(files, first.partition().stream().map(PartitionFolder::name).toList());
    }

    /**
     * The first of integer, bigint and date that gives every value back as its folder spells it, and otherwise varchar. So 007 stays text.
     */
    Type inferType(TableStore store, int partition)
    {
        Set<String> values = files.stream().flatMap(file -> file.partition().get(partition).value().stream()).collect(toImmutableSet());
        return Stream.<Type>of(INTEGER, BIGINT, DATE)
                .filter(type -> !values.isEmpty() && values.stream().allMatch(value -> keepsSpelling(store, type, value)))
                .findFirst()
                .orElse(VARCHAR);
    }

    private static boolean keepsSpelling(TableStore store, Type type, String value)
    {
        try {
            return value.equals(PartitionValues.format(type, PartitionValues.parse(store, DeltaTypes.toField("", type), value)));
        }
        catch (TrinoException _) {
            return false;
        }
    }

    // A listing does not enter one, so its rows would be left out
    private static void checkNoLinkedFolder(TableStore store, String parent, Set<String> listed)
    {
        try {
            for (Location child : store.fileSystem().listDirectories(store.root().child(parent))) {
                String path = child.path().substring(store.root().location().path().length());
                if (isHidden(path)) {
                    continue;
                }
                if (!listed.contains(path) && store.fileSystem().listFiles(child).hasNext()) {
                    throw new MalformedException("its folder %s is a link; replace it with a real folder".formatted(path));
                }
                checkNoLinkedFolder(store, path, listed);
            }
        }
        catch (IOException e) {
            throw store.storageError("list " + store.root().child(parent), e);
        }
    }

    private static boolean isHidden(String path)
    {
        return FolderListing.isHidden(path, folder -> !folder.startsWith(".") && folder.contains("="));
    }

    private static boolean isOfAnotherTable(String path)
    {
        // All that a first commit leaves when it crashes
        if (DurableLocalFileSystem.isTemporary(path.substring(path.lastIndexOf('/') + 1))) {
            return false;
        }
        return FolderListing.tableFolder(path).isPresent() || TRACKED_ELSEWHERE.matcher(path).find();
    }
}
