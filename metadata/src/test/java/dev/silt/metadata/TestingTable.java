package dev.silt.metadata;

import com.google.common.collect.ObjectArrays;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.parquet.ParquetLayout;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.JsonBlocks;
import dev.silt.metadata.schema.SchemaJson;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.DurableLocalFileSystem;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.airlift.units.DataSize;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import org.apache.parquet.format.CompressionCodec;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.base.Preconditions.checkState;
import static io.airlift.units.DataSize.Unit.MEGABYTE;

/**
 * A log in a folder, written as plain text. Its data files do not exist.
 */
public record TestingTable(Path folder)
{
    public static final String PROTOCOL = """
            {"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["deletionVectors"],"writerFeatures":["deletionVectors"]}}""";

    public static String metadata(Field... columns)
    {
        return line(Metadata.create(SchemaJson.write(List.of(columns)), List.of(), Map.of()));
    }

    public static String line(Action action)
    {
        return ActionJson.toLine(action).toString();
    }

    public static AddFile addFile(String path, String statistics)
    {
        return new AddFile(new DataFile(path, 100, 0, Map.of()), Optional.ofNullable(statistics));
    }

    public static String add(String path)
    {
        return line(addFile(path, null));
    }

    public static SnapshotCache newCache()
    {
        return new SnapshotCache(DataSize.of(64, MEGABYTE));
    }

    public TableStore store()
    {
        return new TableStore(new DurableLocalFileSystem(Path.of("/")), new TableRoot(folder.toString()), "example");
    }

    public TestingTable create(String... lines)
    {
        return commit(0, ObjectArrays.concat(new String[] {PROTOCOL, metadata(Field.of("id", "long"))}, lines, String.class));
    }

    public TestingTable commit(long version, String... lines)
    {
        return write(LogFile.prefix(version) + ".json", String.join("\n", lines) + "\n");
    }

    public TestingTable write(String name, String content)
    {
        try {
            Files.createDirectories(file(name).getParent());
            Files.writeString(file(name), content);
            return this;
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Writes a Parquet file of the log, such as a part of a checkpoint.
     */
    public TestingTable writeParquet(String name, List<Field> columns, String... lines)
    {
        try {
            Files.createDirectories(file(name).getParent());
            try (ParquetWriter writer = new ParquetLayout(columns).newWriter(Files.newOutputStream(file(name)), ParquetWriterOptions.builder().build(), CompressionCodec.SNAPPY)) {
                writer.write(new Page(columns.stream()
                        .map(column -> JsonBlocks.toBlock(column.type(), Arrays.stream(lines).map(line -> ActionJson.parse("line", line).path(column.name())).toList()))
                        .toArray(Block[]::new)));
            }
            return this;
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public TestingTable deleteCommits(long... versions)
    {
        Arrays.stream(versions).forEach(version -> checkState(file(LogFile.prefix(version) + ".json").toFile().delete()));
        return this;
    }

    public Path file(String name)
    {
        return folder.resolve(LogFile.FOLDER).resolve(name);
    }

    public List<AddFile> files(Snapshot snapshot)
    {
        return snapshot.files(store(), FileFilter.ALL).flatMap(FileGroup::addFiles).toList();
    }

    public List<String> paths(Snapshot snapshot)
    {
        return files(snapshot).stream().map(add -> add.file().path()).sorted().toList();
    }

    /**
     * As a reader that has never seen the table finds them.
     */
    public List<String> paths()
    {
        return paths(newCache().latest(store()));
    }
}
