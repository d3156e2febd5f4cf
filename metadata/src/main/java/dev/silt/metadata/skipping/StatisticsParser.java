package dev.silt.metadata.skipping;

import com.google.common.collect.Maps;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.index.AddField;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.StatisticsJson;
import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import jakarta.annotation.Nullable;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;

/**
 * Turns the JSON statistics of a chunk into arrays, for several columns in one pass.
 */
final class StatisticsParser
{
    private static final byte[] RECORD_COUNT = StatisticsJson.RECORD_COUNT.getBytes(UTF_8);
    private static final byte[] TIGHT_BOUNDS = StatisticsJson.TIGHT_BOUNDS.getBytes(UTF_8);
    private static final byte[] MIN_VALUES = StatisticsJson.MIN_VALUES.getBytes(UTF_8);
    private static final byte[] MAX_VALUES = StatisticsJson.MAX_VALUES.getBytes(UTF_8);
    private static final byte[] NULL_COUNT = StatisticsJson.NULL_COUNT.getBytes(UTF_8);
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] NULL = "null".getBytes(UTF_8);

    private final FileChunk chunk;
    private final JsonScanner json = new JsonScanner();
    private final Node root = new Node();
    private final Map<Column, Slot> slots = new HashMap<>();

    private long recordCount;
    private boolean wide;

    private enum Section
    {
        LOW, HIGH, NULLS,
    }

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
        return new ChunkStatistics(new RowCounts(chunk, records, wideFiles), Maps.toMap(slots.keySet(), column -> slots.get(column).bounds.build()));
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
        json.reset(text);
        try {
            boolean isObject = json.enterObject();
            while (isObject && json.nextName()) {
                if (json.is(MIN_VALUES)) {
                    parseValue(Section.LOW, root);
                }
                else if (json.is(MAX_VALUES)) {
                    parseValue(Section.HIGH, root);
                }
                else if (json.is(NULL_COUNT)) {
                    parseValue(Section.NULLS, root);
                }
                else if (json.is(RECORD_COUNT)) {
                    recordCount = nextCount();
                }
                else if (json.is(TIGHT_BOUNDS)) {
                    wide = !json.nextValue() || !(json.is(TRUE) || json.is(NULL));
                }
                else {
                    json.nextValue();
                }
            }
            return isObject && json.atEnd();
        }
        catch (MalformedException _) {
            return false;
        }
    }

    private void parseValue(Section section, Node node)
    {
        Slot slot = node.slot;
        if (slot == null) {
            if (node.children.isEmpty() || !json.enterObject()) {
                json.nextValue();
                return;
            }
            for (int ordinal = 0; json.nextName(); ordinal++) {
                parseValue(section, node.child(section, ordinal, json));
            }
        }
        else if (section == Section.NULLS) {
            slot.nullCount = nextCount();
        }
        else if (json.nextValue()) {
            slot.readBound(json, section == Section.HIGH);
        }
    }

    private long nextCount()
    {
        Long count = json.nextValue() ? json.wholeNumber() : null;
        return count == null ? RowCounts.UNKNOWN : Math.max(count, RowCounts.UNKNOWN);
    }

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Name(byte[] spelling, Node node) {}

    private static final class Node
    {
        private static final Node UNWANTED = new Node();
        private static final int MAX_REMEMBERED_NAMES = 10_000;

        private final Map<String, Node> children = new HashMap<>();
        // Files mostly list their columns in one order, so the last file's names predict this one's
        private final Map<Section, List<Name>> lastSeen = new EnumMap<>(Maps.toMap(EnumSet.allOf(Section.class), _ -> new ArrayList<>()));
        @Nullable
        private Slot slot;

        Node child(Section section, int ordinal, JsonScanner json)
        {
            List<Name> names = lastSeen.get(section);
            if (ordinal >= MAX_REMEMBERED_NAMES) {
                return named(json);
            }
            if (ordinal >= names.size() || !json.is(names.get(ordinal).spelling())) {
                names.subList(ordinal, names.size()).clear();
                names.add(new Name(json.spelling(), named(json)));
            }
            return names.get(ordinal).node();
        }

        private Node named(JsonScanner json)
        {
            return children.getOrDefault(json.text().toLowerCase(ENGLISH), UNWANTED);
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

        void readBound(JsonScanner json, boolean upper)
        {
            if (upper) {
                high = parser.parse(json, true);
            }
            else {
                low = parser.parse(json, false);
            }
            exactBounds += parser.wasExact() ? 1 : 0;
        }
    }
}
