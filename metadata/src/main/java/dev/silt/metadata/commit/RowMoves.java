package dev.silt.metadata.commit;

import com.google.common.collect.Collections2;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.MutableGraph;
import com.google.common.graph.Traverser;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.deletion.Positions;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.roaringbitmap.RoaringBitmap;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static java.util.UUID.randomUUID;

/**
 * Where a compaction put the rows of its input files. The log does not say, and deletions need it to follow their rows.
 * It serializes as JSON.
 */
public record RowMoves(List<Output> outputs)
{
    // Clustering takes about five bytes for each row, which only storage has room for
    private static final int MAX_BYTES_IN_MEMORY = 16 * 1024;
    // Stands for the rows of a file whose size is not known. Never changed.
    static final RoaringBitmap ALL_ROWS = RoaringBitmap.bitmapOfRange(0, Integer.MAX_VALUE);

    /**
     * One new file. Paths are spelled as in the log.
     *
     * @param runs its rows in order, as variable-length numbers: the input, the first position there, and the length
     * @param runsFile holds the runs in their place, if they are many. Vacuum deletes it, as no commit names it.
     */
    public record Output(String path, List<String> inputs, ByteBuffer runs, Optional<String> runsFile)
    {
        public Output withInputs(List<String> paths)
        {
            return new Output(path, paths, runs, runsFile);
        }

        private boolean drawsOn(TableRoot root, Set<String> inputKeys)
        {
            return inputs.stream().map(root::key).anyMatch(inputKeys::contains);
        }

        private void forEachRun(TableStore store, RunConsumer consumer)
        {
            try (InputStream numbers = runsFile.isPresent()
                    ? new BufferedInputStream(store.fileSystem().newInputFile(Location.of(runsFile.get())).newStream())
                    : ByteBufferInputStream.wrap(runs.duplicate())) {
                // Input 0 marks the end, so that a file that is cut short fails
                for (int position = 0, input = readNumber(numbers); input > 0; input = readNumber(numbers)) {
                    int start = readNumber(numbers);
                    int length = readNumber(numbers);
                    consumer.accept(inputs.get(input - 1), start, length, position);
                    position += length;
                }
            }
            catch (IOException e) {
                throw store.storageError("read " + runsFile.orElse(path), e);
            }
        }

        private static int readNumber(InputStream numbers)
                throws IOException
        {
            int number = 0;
            for (int shift = 0; ; shift += 7) {
                int next = numbers.read();
                if (next < 0) {
                    throw new EOFException("it ends too early");
                }
                number |= (next & 0x7F) << shift;
                if (next < 0x80) {
                    return number;
                }
            }
        }
    }

    interface RunConsumer
    {
        void accept(String input, int start, int length, int outputStart);
    }

    /**
     * Where these rows are now, by the path of each output. Rows that were not moved are left out.
     *
     * @param rows by the key of each input
     */
    Map<String, RoaringBitmap> translate(TableStore store, Map<String, RoaringBitmap> rows)
    {
        TableRoot root = store.root();
        Map<String, RoaringBitmap> result = new LinkedHashMap<>();
        for (Output output : Collections2.filter(outputs, output -> output.drawsOn(root, rows.keySet()))) {
            Map<String, RoaringBitmap> byPath = Maps.toMap(output.inputs(), input -> rows.getOrDefault(root.key(input), new RoaringBitmap()));
            RoaringBitmap moved = new RoaringBitmap();
            output.forEachRun(store, (input, start, length, outputStart) -> {
                RoaringBitmap wanted = byPath.get(input);
                if (Positions.containsRange(wanted, start, length)) {
                    moved.add(outputStart, (long) outputStart + length);
                }
                else {
                    wanted.forEachInRange(start, length, position -> moved.add(position - start + outputStart));
                }
            });
            if (!moved.isEmpty()) {
                result.put(output.path(), moved);
            }
        }
        return result;
    }

    /**
     * The outputs that draw on these inputs, on the other inputs of those, and so on.
     */
    RowMoves connectedTo(TableRoot root, Set<String> inputKeys)
    {
        MutableGraph<String> graph = GraphBuilder.undirected().build();
        outputs.forEach(output -> output.inputs().forEach(input -> graph.putEdge(output.path(), root.key(input))));
        return retain(ImmutableSet.copyOf(Traverser.forGraph(graph).breadthFirst(Sets.intersection(inputKeys, graph.nodes()))));
    }

    RowMoves retain(Set<String> outputPaths)
    {
        return new RowMoves(outputs.stream().filter(output -> outputPaths.contains(output.path())).toList());
    }

    /**
     * These moves, after an output's rows but for some were copied, in their order, to other files.
     */
    RowMoves afterCopy(TableStore store, String path, RoaringBitmap deleted, List<AddFile> copies)
    {
        List<Output> result = new ArrayList<>(Collections2.filter(outputs, output -> !output.path().equals(path)));
        Output copied = outputs.stream().filter(output -> output.path().equals(path)).collect(onlyElement());
        long first = 0;
        for (AddFile copy : copies) {
            long from = first;
            long to = from + copy.recordCount().orElseThrow();
            Recorder recorder = new Recorder();
            AtomicLong rank = new AtomicLong();
            copied.forEachRun(store, (input, start, length, outputStart) -> {
                for (int i = 0; i < length; i++) {
                    if (!deleted.contains(outputStart + i) && rank.incrementAndGet() > from && rank.get() <= to) {
                        recorder.add(input, start + i);
                    }
                }
            });
            result.add(recorder.finish(store, copy.file().path(), _ -> {}));
            first = to;
        }
        return new RowMoves(result);
    }

    long retainedBytes()
    {
        // Outputs share the paths of their inputs
        long paths = outputs.size() + outputs.stream().flatMap(output -> output.inputs().stream()).distinct().count();
        return Byte.MAX_VALUE * paths + outputs.stream().mapToLong(output -> output.runs().remaining() + (long) Long.BYTES * output.inputs().size()).sum();
    }

    /**
     * Records the rows of one new file, in the order in which they are written.
     */
    public static final class Recorder
    {
        private final Map<String, Integer> inputs = new LinkedHashMap<>();
        private final ByteArrayOutputStream runs = new ByteArrayOutputStream();
        private String input = "";
        private int start;
        private int length;

        public void add(String inputPath, int position)
        {
            add(inputPath, position, 1);
        }

        public void add(String inputPath, int firstPosition, int count)
        {
            if (firstPosition != start + length || !inputPath.equals(input)) {
                endRun();
                input = inputPath;
                start = firstPosition;
            }
            length += count;
        }

        /**
         * Ends the record.
         *
         * @param onCreate hears of a file before it is written
         */
        public Output finish(TableStore store, String path, Consumer<Location> onCreate)
        {
            endRun();
            writeNumber(0);
            List<String> paths = ImmutableList.copyOf(inputs.keySet());
            if (runs.size() <= MAX_BYTES_IN_MEMORY) {
                return new Output(path, paths, ByteBuffer.wrap(runs.toByteArray()), Optional.empty());
            }
            Location file = store.root().child("row_moves_%s.bin".formatted(randomUUID()));
            onCreate.accept(file);
            try {
                store.fileSystem().newOutputFile(file).createOrOverwrite(runs.toByteArray());
            }
            catch (IOException e) {
                throw store.storageError("write " + file, e);
            }
            return new Output(path, paths, ByteBuffer.allocate(0), Optional.of(file.toString()));
        }

        public long retainedBytes()
        {
            return runs.size();
        }

        private void endRun()
        {
            if (length > 0) {
                writeNumber(inputs.computeIfAbsent(input, _ -> inputs.size() + 1));
                writeNumber(start);
                writeNumber(length);
            }
            length = 0;
        }

        private void writeNumber(int number)
        {
            try {
                BytesUtils.writeUnsignedVarInt(number, runs);
            }
            catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
