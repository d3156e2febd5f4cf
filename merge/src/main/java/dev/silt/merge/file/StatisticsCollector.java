package dev.silt.merge.file;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.StatisticsJson;
import io.trino.spi.Page;
import io.trino.spi.block.Block;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;
import static io.trino.spi.type.BigintType.BIGINT;

/**
 * Builds a file's statistics from the pages that go into it.
 */
final class StatisticsCollector
{
    private final List<Node> columns;
    private long rowCount;

    /**
     * @param collector absent for a struct
     */
    private record Node(int index, String name, Optional<ColumnCollector> collector, List<Node> children) {}

    /**
     * @param fields those of the pages
     * @param indexed the physical paths of the leaves to collect for
     */
    StatisticsCollector(List<Field> fields, Set<List<String>> indexed)
    {
        columns = nodes(fields.stream().map(field -> new Column(field, Column.Role.DATA)).toList(), indexed);
    }

    void add(Page page)
    {
        rowCount += page.getPositionCount();
        columns.forEach(node -> add(node, page.getBlock(node.index())));
    }

    String toJson()
    {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = ActionJson.MAPPER.createGenerator(text)) {
            json.writeStartObject();
            json.writeNumberField(StatisticsJson.RECORD_COUNT, rowCount);
            write(json, StatisticsJson.MIN_VALUES, columns, column -> column.bound(false), false);
            write(json, StatisticsJson.MAX_VALUES, columns, column -> column.bound(true), false);
            write(json, StatisticsJson.NULL_COUNT, columns, column -> Optional.of(column.nullCount()), true);
            json.writeEndObject();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static List<Node> nodes(List<Column> siblings, Set<List<String>> indexed)
    {
        List<Node> nodes = new ArrayList<>();
        for (int i = 0; i < siblings.size(); i++) {
            Column column = siblings.get(i);
            List<Node> children = nodes(column.children(), indexed);
            if (!children.isEmpty() || (column.children().isEmpty() && indexed.contains(column.physicalPath()))) {
                nodes.add(new Node(i, column.field().physicalName(), children.isEmpty() ? Optional.of(new ColumnCollector(column.type())) : Optional.empty(), children));
            }
        }
        return nodes;
    }

    private static void add(Node node, Block block)
    {
        node.collector().ifPresentOrElse(collector -> collector.add(block), () -> {
            List<Block> fields = getRowFieldsFromBlock(block);
            node.children().forEach(child -> add(child, fields.get(child.index())));
        });
    }

    private static void write(JsonGenerator json, String name, List<Node> nodes, Function<ColumnCollector, Optional<Object>> statistic, boolean isCount)
            throws IOException
    {
        json.writeObjectFieldStart(name);
        for (Node node : nodes) {
            Optional<Object> value = node.collector().flatMap(statistic);
            if (value.isPresent()) {
                json.writeFieldName(node.name());
                StatisticsJson.writeBound(json, isCount ? BIGINT : node.collector().orElseThrow().type(), value.get());
            }
            else if (node.collector().isEmpty()) {
                write(json, node.name(), node.children(), statistic, isCount);
            }
        }
        json.writeEndObject();
    }
}
