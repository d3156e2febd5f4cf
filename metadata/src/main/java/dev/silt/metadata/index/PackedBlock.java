package dev.silt.metadata.index;

import io.airlift.compress.v3.Compressor;
import io.airlift.compress.v3.zstd.ZstdCompressor;
import io.airlift.compress.v3.zstd.ZstdDecompressor;
import io.airlift.compress.v3.zstd.ZstdNativeCompressor;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.trino.spi.block.Bitmap;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

import static io.airlift.slice.SizeOf.instanceSize;
import static io.airlift.slice.SizeOf.sizeOf;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;
import static io.trino.spi.type.IntegerType.INTEGER;
import static java.lang.Math.toIntExact;

/**
 * A block of strings, integers, or rows and maps of them, held compressed.
 */
final class PackedBlock
        implements FileChunk.Values
{
    private static final int INSTANCE_SIZE = instanceSize(PackedBlock.class);
    private static final int FASTEST_LEVEL = 1;

    private final Type type;
    private final int positionCount;
    private final int rawLength;
    private final byte[] compressed;

    PackedBlock(Type type, Block block)
    {
        this.type = type;
        this.positionCount = block.getPositionCount();
        SliceOutput output = new DynamicSliceOutput(toIntExact(block.getSizeInBytes()));
        write(type, block, output);
        Slice raw = output.slice();
        rawLength = raw.length();
        Compressor compressor = ZstdNativeCompressor.isEnabled() ? ZstdCompressor.create(FASTEST_LEVEL) : ZstdCompressor.create();
        byte[] buffer = new byte[compressor.maxCompressedLength(rawLength)];
        compressed = Arrays.copyOf(buffer, compressor.compress(raw.byteArray(), raw.byteArrayOffset(), rawLength, buffer, 0, buffer.length));
    }

    @Override
    public Block unpack()
    {
        byte[] raw = new byte[rawLength];
        ZstdDecompressor.create().decompress(compressed, 0, compressed.length, raw, 0, rawLength);
        return read(type, positionCount, wrappedBuffer(raw).getInput());
    }

    @Override
    public long retainedBytes()
    {
        return INSTANCE_SIZE + sizeOf(compressed);
    }

    private static void write(Type type, Block block, SliceOutput output)
    {
        int count = block.getPositionCount();
        for (int i = 0; i < count; i++) {
            output.writeBoolean(block.isNull(i));
        }
        switch (type) {
            case RowType row -> {
                List<Block> fields = getRowFieldsFromBlock(block);
                for (int i = 0; i < fields.size(); i++) {
                    write(row.getFields().get(i).getType(), fields.get(i), output);
                }
            }
            case MapType mapType -> {
                ColumnarMap map = ColumnarMap.toColumnarMap(block);
                for (int i = 0; i < count; i++) {
                    output.writeInt(map.getEntryCount(i));
                }
                write(mapType.getKeyType(), map.getKeysBlock(), output);
                write(mapType.getValueType(), map.getValuesBlock(), output);
            }
            case VarcharType _ -> {
                VariableWidthBlock values = (VariableWidthBlock) block.getUnderlyingValueBlock();
                for (int i = 0; i < count; i++) {
                    output.writeInt(values.getSliceLength(block.getUnderlyingValuePosition(i)));
                }
                for (int i = 0; i < count; i++) {
                    int position = block.getUnderlyingValuePosition(i);
                    output.writeBytes(values.getRawSlice(), values.getRawSliceOffset(position), values.getSliceLength(position));
                }
            }
            default -> {
                for (int i = 0; i < count; i++) {
                    output.writeLong(block.isNull(i) ? 0 : type.getLong(block, i));
                }
            }
        }
    }

    private static Block read(Type type, int count, SliceInput input)
    {
        long[] valid = Bitmap.allocateWords(count, true);
        for (int i = 0; i < count; i++) {
            if (input.readBoolean()) {
                Bitmap.clear(valid, 0, i);
            }
        }
        return switch (type) {
            case RowType row -> RowBlock.fromNotNullSuppressedFieldBlocks(
                    count,
                    Optional.of(valid),
                    row.getFieldTypes().stream().map(field -> read(field, count, input)).toArray(Block[]::new));
            case MapType map -> {
                int[] offsets = readOffsets(count, input);
                Block keys = read(map.getKeyType(), offsets[count], input);
                yield map.createBlockFromKeyValue(Optional.of(valid), offsets, keys, read(map.getValueType(), offsets[count], input));
            }
            case VarcharType _ -> {
                int[] offsets = readOffsets(count, input);
                yield new VariableWidthBlock(count, input.readSlice(offsets[count]), offsets, Optional.of(valid));
            }
            default -> {
                long[] values = new long[count];
                input.readLongs(values);
                if (type.equals(INTEGER)) {
                    yield new IntArrayBlock(count, Optional.of(valid), Arrays.stream(values).mapToInt(Math::toIntExact).toArray());
                }
                yield new LongArrayBlock(count, Optional.of(valid), values);
            }
        };
    }

    private static int[] readOffsets(int count, SliceInput input)
    {
        int[] offsets = new int[count + 1];
        for (int i = 0; i < count; i++) {
            offsets[i + 1] = offsets[i] + input.readInt();
        }
        return offsets;
    }
}
