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
import dev.silt.metadata.storage.TableRoot;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.roaringbitmap.RoaringBitmap;

import java.io.ByteArrayOutputStream;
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

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static com.google.common.collect.MoreCollectors.onlyElement;

/**
 * Where a compaction put the rows of its input files. The log does not say, and deletions need it to follow their rows.
 * It serializes as JSON.
 */
public record RowMoves(List<Output> outputs)
{
    /**
     * Positions take some bytes for each run of neighbours, so about five for each row that clustering moves.
     */
    public static final int MAX_BYTES = 64 * 1024 * 1024;

    // Stands for the rows of a file whose size is not known. Never changed.
    static final RoaringBitmap ALL_ROWS = RoaringBitmap.bitmapOfRange(0, Integer.MAX_VALUE);

    /**
     * One new file. Paths are spelled as in the log.
     *
     * @param runs its rows in order, as variable-length numbers: the input, the first position there, and the length; empty if unknown
     */
    public record Output(String path, List<String> inputs, ByteBuffer runs)
    {
        boolean hasPositions()
        {
            return runs.hasRemaining();
        }

        private boolean drawsOn(TableRoot root, Set<String> inputKeys)
        {
            return inputs.stream().map(root::key).anyMatch(inputKeys::contains);
        }

        private Output withoutPositions()
        {
            return new Output(path, inputs, ByteBuffer.allocate(0));
        }

        void forEachRun(RunConsumer consumer)
        {
            ByteBufferInputStream numbers = ByteBufferInputStream.wrap(runs.duplicate());
            for (int position = 0; numbers.available() > 0; ) {
                String input = inputs.get(readNumber(numbers));
                int start = readNumber(numbers);
                int length = readNumber(numbers);
                consumer.accept(input, start, length, position);
                position += length;
            }
        }

        private static int readNumber(InputStream numbers)
        {
            try {
                return BytesUtils.readUnsignedVarInt(numbers);
            }
            catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    interface RunConsumer
    {
        void accept(String input, int start, int length, int outputStart);
    }

    /**
     * Keeps the positions of as many outputs as fit the limit.
     */
    public RowMoves
    {
        ImmutableList.Builder<Output> kept = ImmutableList.builder();
        long bytes = 0;
        for (Output output : outputs) {
            bytes += output.runs().remaining();
            kept.add(bytes > MAX_BYTES ? output.withoutPositions() : output);
        }
        outputs = kept.build();
    }

    /**
     * The keys of the inputs that have rows whose positions are not known.
     */
    Set<String> unlocated(TableRoot root)
    {
        return outputs.stream().filter(output -> !output.hasPositions()).flatMap(output -> output.inputs().stream()).map(root::key).collect(toImmutableSet());
    }

    /**
     * Where these rows are now, by the path of each output; empty if that is not known. Rows that were not moved are left out.
     *
     * @param rows by the key of each input
     */
    Optional<Map<String, RoaringBitmap>> translate(TableRoot root, Map<String, RoaringBitmap> rows)
    {
        Map<String, RoaringBitmap> result = new LinkedHashMap<>();
        for (Output output : Collections2.filter(outputs, output -> output.drawsOn(root, rows.keySet()))) {
            if (!output.hasPositions()) {
                return Optional.empty();
            }
            Map<String, RoaringBitmap> byPath = Maps.toMap(output.inputs(), input -> rows.getOrDefault(root.key(input), new RoaringBitmap()));
            RoaringBitmap moved = new RoaringBitmap();
            output.forEachRun((input, start, length, outputStart) -> {
                RoaringBitmap wanted = byPath.get(input);
                if (wanted.contains(start, (long) start + length)) {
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
        return Optional.of(result);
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
    RowMoves afterCopy(String path, RoaringBitmap deleted, List<AddFile> copies)
    {
        List<Output> result = new ArrayList<>(Collections2.filter(outputs, output -> !output.path().equals(path)));
        Output copied = outputs.stream().filter(output -> output.path().equals(path)).collect(onlyElement());
        long first = 0;
        for (AddFile copy : copies) {
            long from = first;
            long to = from + copy.recordCount().orElseThrow();
            Recorder recorder = new Recorder();
            AtomicLong rank = new AtomicLong();
            copied.forEachRun((input, start, length, outputStart) -> {
                for (int i = 0; i < length; i++) {
                    if (!deleted.contains(outputStart + i) && rank.incrementAndGet() > from && rank.get() <= to) {
                        recorder.add(input, start + i);
                    }
                }
            });
            result.add(recorder.finish(copy.file().path()));
            first = to;
        }
        return new RowMoves(result);
    }

    long retainedBytes()
    {
        return outputs.stream().mapToLong(output -> output.runs().remaining() + (long) Byte.MAX_VALUE * (output.inputs().size() + 1)).sum();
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

        public Output finish(String path)
        {
            endRun();
            Output output = new Output(path, ImmutableList.copyOf(inputs.keySet()), ByteBuffer.wrap(runs.toByteArray()));
            return runs.size() > MAX_BYTES ? output.withoutPositions() : output;
        }

        public long retainedBytes()
        {
            return runs.size();
        }

        private void endRun()
        {
            if (length > 0) {
                int index = inputs.computeIfAbsent(input, _ -> inputs.size());
                if (runs.size() <= MAX_BYTES) {
                    writeNumber(index);
                    writeNumber(start);
                    writeNumber(length);
                }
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
