package dev.silt.testing.write;

import com.fasterxml.jackson.databind.node.IntNode;
import dev.silt.merge.file.WriteContext;
import dev.silt.merge.file.WriteOptions;
import dev.silt.merge.sink.IdentityLane;
import dev.silt.merge.sink.MergeSink;
import dev.silt.merge.sink.WriteResult;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.commit.CommitStateUnknownException;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.StorageCommitter;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.SchemaJson;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.ReadLog;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.TestingSilt;
import io.airlift.slice.Slice;
import io.airlift.units.DataSize;
import io.trino.filesystem.memory.MemoryFileSystem;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.connector.ConnectorPageSink;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Drives sinks by hand, for what the engine does only under load or on a cluster.
 */
final class TestSinks
{
    private static final DataSize MAX_MEMORY = DataSize.valueOf("4MB");
    private static final Field TEXT = Field.of("text", "string");

    private final MemoryFileSystem storage = new MemoryFileSystem();
    private final BlockingQueue<String> deleted = new LinkedBlockingQueue<>();
    private final TableStore store = new TableStore(new ObservedFileSystem(storage, request -> {
        if (request.kind() == ObservedFileSystem.Kind.DELETE) {
            deleted.add(request.path());
        }
    }), new TableRoot("memory:///table"));
    private final Random random = new Random(1);

    @Test
    void thousandsOfPartitionsStayWithinTheBoundAndAreReported()
    {
        ConnectorPageSink sink = sink(definition(Field.of("p", "long"), List.of("p")), new IdentityLane(0, 1));
        long peak = 0;
        for (int i = 0; i < 10; i++) {
            var _ = sink.appendPage(page(LongStream.range(0, 2000).boxed().toList(), 500));
            peak = Math.max(peak, sink.getMemoryUsage());
        }
        // Beside its rows, each partition takes a fixed 2 kB
        assertThat(peak).isBetween(MAX_MEMORY.toBytes(), MAX_MEMORY.toBytes() + 2000 * 2048);
        List<AddFile> files = files(sink);
        assertThat(files).hasSizeGreaterThan(2000);
        assertThat(files.stream().mapToLong(file -> file.recordCount().orElseThrow()).sum()).isEqualTo(20_000);
    }

    @Test
    void aFileIsClosedOnceItHasBeenIdle()
    {
        ConnectorPageSink sink = sink(definition(Field.of("p", "long"), List.of()), new IdentityLane(0, 1));
        var _ = sink.appendPage(page(Collections.nCopies(100, 1L), 1000));
        sink.closeIdleWriters();
        long busy = sink.getMemoryUsage();
        assertThat(sink.getCompletedBytes()).isZero();
        sink.closeIdleWriters();
        assertThat(sink.getCompletedBytes()).isPositive();
        assertThat(sink.getMemoryUsage()).isLessThan(busy / 10);

        var _ = sink.appendPage(page(List.of(1L), 1));
        sink.closeIdleWriters();
        sink.closeIdleWriters();
        var _ = sink.appendPage(page(List.of(1L), 1));
        assertThat(files(sink)).as("a small file stays open").map(file -> file.recordCount().orElseThrow()).containsExactly(100L, 2L);
    }

    @Test
    @Timeout(300)
    void anAbandonedSinkDeletesItsFilesAndAFinishedOneKeepsThem()
            throws InterruptedException, IOException
    {
        AddFile kept = getOnlyElement(files(sinkWithAClosedFile()));
        assertThat(sinkWithAClosedFile().getCompletedBytes()).isPositive();
        String path = null;
        while (path == null) {
            System.gc();
            path = deleted.poll(1, TimeUnit.SECONDS);
        }
        assertThat(path).endsWith(".parquet").doesNotEndWith(kept.file().path());
        assertThat(storage.newInputFile(store.resolve(kept.file().path())).exists()).isTrue();
    }

    @Test
    void serversShareOutIdentityValues()
    {
        Field id = Field.of("id", "long");
        for (Map.Entry<String, Integer> entry : Map.of("start", 1, "step", 10, "highWaterMark", 25).entrySet()) {
            id = id.withMetadata("delta.identity." + entry.getKey(), Optional.of(IntNode.valueOf(entry.getValue())));
        }
        TableDefinition definition = definition(id, List.of());
        IdentityLane first = new IdentityLane(0, 2);
        List<Slice> fragments = Stream.of(first, new IdentityLane(1, 2), first, new IdentityLane(0, 2)).map(lane -> {
            ConnectorPageSink sink = sink(definition, lane);
            var _ = sink.appendPage(page(Collections.nCopies(2, null), 1));
            return getOnlyElement(sink.finish().join());
        }).toList();

        WriteResult result = new WriteResult(fragments.subList(0, 3));
        assertThat(result.actions(new ReadLog()))
                .map(add -> ActionJson.parse("stats", ((AddFile) add).stats().orElseThrow()).findValuesAsText("id").subList(0, 2).toString())
                .containsExactly("[31, 51]", "[41, 61]", "[71, 91]");
        assertThat(result.identityMarks(store, definition).orElseThrow().schemaString()).contains("highWaterMark\":91");
        // The last sink stands for a server that restarted
        assertThatThrownBy(() -> new WriteResult(fragments).identityMarks(store, definition)).hasMessageContaining("lost count");
    }

    @Test
    void anUnknownOutcomeTellsWhatStorageAnswered()
    {
        TableStore readOnly = new TableStore(new ObservedFileSystem(store.fileSystem(), request -> {
            if (TestingSilt.isCommit(request)) {
                throw new IOException("Put failed", new IOException("Access Denied"));
            }
        }), store.root());
        TableDefinition table = definition(Field.of("x", "long"), List.of());
        Transactions transactions = new Transactions(new SnapshotCache(MAX_MEMORY), new StorageCommitter(), new CheckpointScheduler(10));
        assertThatThrownBy(() -> transactions.commit(readOnly, new Transaction(Optional.empty(), new Operation("CREATE TABLE"), List.of(), List.of(table.protocol(), table.metadata()))))
                .isInstanceOf(CommitStateUnknownException.class)
                .hasMessageEndingWith("Access Denied");
    }

    private ConnectorPageSink sinkWithAClosedFile()
    {
        ConnectorPageSink sink = sink(definition(Field.of("p", "long"), List.of()), new IdentityLane(0, 1));
        var _ = sink.appendPage(page(Collections.nCopies(100, 1L), 1000));
        sink.closeIdleWriters();
        sink.closeIdleWriters();
        return sink;
    }

    private TableDefinition definition(Field first, List<String> partitionColumns)
    {
        return TableDefinition.of(store, new Protocol(1, 6), Metadata.create(SchemaJson.write(List.of(first, TEXT)), partitionColumns, Map.of()));
    }

    private ConnectorPageSink sink(TableDefinition definition, IdentityLane lane)
    {
        WriteOptions options = new WriteOptions(
                ParquetWriterOptions.builder().build(),
                ParquetReaderOptions.defaultOptions(),
                CompressionCodec.UNCOMPRESSED,
                DataSize.valueOf("1GB"),
                DataSize.valueOf("10kB"),
                100,
                MAX_MEMORY,
                TestingSilt.shared().instance("delta", PageIndexerFactory.class));
        return MergeSink.forInsert(new WriteContext(store, definition, List.of(), options), () -> lane);
    }

    private Page page(List<Long> numbers, int textLength)
    {
        BlockBuilder first = BIGINT.createFixedSizeBlockBuilder(numbers.size());
        BlockBuilder text = VARCHAR.createBlockBuilder(null, numbers.size());
        for (Long number : numbers) {
            writeNativeValue(BIGINT, first, number);
            VARCHAR.writeString(text, new String(random.ints(textLength, 'a', 'z').toArray(), 0, textLength));
        }
        return new Page(first.build(), text.build());
    }

    private static List<AddFile> files(ConnectorPageSink sink)
    {
        return new WriteResult(sink.finish().join()).actions(new ReadLog()).stream().map(AddFile.class::cast).toList();
    }
}
