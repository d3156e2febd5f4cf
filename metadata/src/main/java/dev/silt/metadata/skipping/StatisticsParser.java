package dev.silt.metadata.skipping;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.index.AddField;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.StatisticsJson;
import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import jakarta.annotation.Nullable;

import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * Turns the JSON statistics of a chunk into arrays, for several columns in one pass.
 */
final class StatisticsParser
{
    private final FileChunk chunk;
    private final Node root = new Node();
    private final Map<Column, Slot> slots = new HashMap<>();

    private long recordCount;
    private boolean wide;

    StatisticsParser(FileChunk chunk, List<Column> columns)
    {
        this.chunk = chunk;
        for (Column column : columns) {
            Node node = root;
            for (Field field : column.fields()) {
                node = node.children.computeIfAbsent(field.physicalName().toLowerCase(ENGLISH), _ -> new Node());
            }
            Slot slot = new Slot(column.field(), chunk.size());
            slots.put(column, slot);
            // Writers disagree on what they count for a nested value
            if (column.field().children().isEmpty()) {
                node.slot = slot;
            }
        }
    }

    /**
     * Leaves the row counts and each column's bounds with the chunk, and returns them too, since they may be dropped at once.
     */
    ChunkStatistics parse()
    {
        long[] records = new long[chunk.size()];
        BitSet wideFiles = new BitSet(0);
        Block statistics = chunk.unpack(AddField.STATS);
        Slot[] columns = slots.values().toArray(Slot[]::new);
        for (int position = 0; position < records.length; position++) {
            reset(columns);
            if (!statistics.isNull(position) && !parseFile(VARCHAR.getSlice(statistics, position))) {
                reset(columns);
            }
            records[position] = recordCount;
            wideFiles.set(position, wide);
            for (Slot slot : columns) {
                boolean allNull = slot.isVoid || (slot.nullCount == recordCount && recordCount > 0);
                slot.bounds.add(slot.low, slot.high, slot.exactBounds == 2, slot.isVoid ? recordCount : slot.nullCount, allNull);
            }
        }
        RowCounts counts = chunk.derived().computeIfAbsent(RowCounts.class, RowCounts.class, () -> new RowCounts(chunk, records, wideFiles));
        Map<Column, ColumnBounds> bounds = Maps.toMap(slots.keySet(), column -> slots.get(column).bounds.build());
        bounds.forEach(chunk.derived()::put);
        return new ChunkStatistics(counts, bounds);
    }

    private void reset(Slot[] columns)
    {
        recordCount = RowCounts.UNKNOWN;
        wide = false;
        for (Slot slot : columns) {
            slot.low = null;
            slot.high = null;
            slot.exactBounds = 0;
            slot.nullCount = RowCounts.UNKNOWN;
        }
    }

    private boolean parseFile(Slice text)
    {
        try (JsonParser json = ActionJson.MAPPER.getFactory().createParser(text.byteArray(), text.byteArrayOffset(), text.length())) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                return false;
            }
            for (String section = json.nextFieldName(); section != null; section = json.nextFieldName()) {
                JsonToken token = json.nextToken();
                switch (section) {
                    case StatisticsJson.RECORD_COUNT -> recordCount = count(json);
                    case StatisticsJson.TIGHT_BOUNDS -> wide = token == JsonToken.VALUE_FALSE;
                    case StatisticsJson.MIN_VALUES, StatisticsJson.MAX_VALUES, StatisticsJson.NULL_COUNT -> parseValue(json, section, root);
                    default -> {}
                }
                json.skipChildren();
            }
            return true;
        }
        catch (IOException _) {
            return false;
        }
    }

    private static void parseValue(JsonParser json, String section, Node node)
            throws IOException
    {
        if (node.slot != null) {
            node.slot.read(json, section);
        }
        else if (json.currentToken() == JsonToken.START_OBJECT && !node.children.isEmpty()) {
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                Node child = node.child(name);
                if (child != Node.UNWANTED) {
                    parseValue(json, section, child);
                }
                json.skipChildren();
            }
        }
    }

    private static long count(JsonParser json)
            throws IOException
    {
        return json.currentToken() == JsonToken.VALUE_NUMBER_INT ? Math.max(json.getLongValue(), RowCounts.UNKNOWN) : RowCounts.UNKNOWN;
    }

    private static final class Node
    {
        private static final Node UNWANTED = new Node();

        private final Map<String, Node> children = new HashMap<>();
        private final Map<String, Node> bySpelling = new HashMap<>();
        @Nullable
        private Slot slot;

        Node child(String name)
        {
            Node child = bySpelling.get(name);
            if (child == null) {
                child = children.getOrDefault(name.toLowerCase(ENGLISH), UNWANTED);
                bySpelling.put(name, child);
            }
            return child;
        }
    }

    /**
     * One column's values for the file that is being read.
     */
    private static final class Slot
    {
        private final BoundParser parser;
        private final ColumnBounds.Builder bounds;
        private final boolean isVoid;

        @Nullable
        private Object low;
        @Nullable
        private Object high;
        private int exactBounds;
        private long nullCount;

        Slot(Field field, int size)
        {
            parser = new BoundParser(field);
            bounds = new ColumnBounds.Builder(field.type(), size);
            isVoid = field.is(Field.VOID);
        }

        void read(JsonParser json, String section)
                throws IOException
        {
            if (section.equals(StatisticsJson.NULL_COUNT)) {
                nullCount = count(json);
                return;
            }
            if (section.equals(StatisticsJson.MIN_VALUES)) {
                low = parser.parse(json, false);
            }
            else {
                high = parser.parse(json, true);
            }
            exactBounds += parser.wasExact() ? 1 : 0;
        }
    }
}
