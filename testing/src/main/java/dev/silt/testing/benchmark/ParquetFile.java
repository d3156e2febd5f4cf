package dev.silt.testing.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A Parquet file written by parquet-java, with the defaults that Spark uses. */
final class ParquetFile
        implements Closeable
{
    private final MessageType schema;
    private final ParquetWriter<Group> writer;

    ParquetFile(Path file, String fields)
            throws IOException
    {
        schema = MessageTypeParser.parseMessageType("message spark_schema { %s }".formatted(fields));
        writer = ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema).withCompressionCodec(CompressionCodecName.SNAPPY).build();
    }

    void writeRow(List<Object> row)
            throws IOException
    {
        Group group = new SimpleGroup(schema);
        for (int field = 0; field < row.size(); field++) {
            switch (row.get(field)) {
                case Long value -> group.add(field, value);
                case Integer value -> group.add(field, value);
                case Double value -> group.add(field, value);
                case Object value -> group.add(field, (String) value);
            }
        }
        writer.write(group);
    }

    /** Writes a log action, whose maps and lists hold strings, as a row of a checkpoint. */
    void writeAction(JsonNode action)
            throws IOException
    {
        Group group = new SimpleGroup(schema);
        fill(group, action);
        writer.write(group);
    }

    private static void fill(Group group, JsonNode json)
    {
        if (json.isArray()) {
            json.forEach(element -> group.addGroup("list").append("element", element.asText()));
            return;
        }
        json.forEachEntry((name, value) -> {
            if (group.getType().containsField("key_value")) {
                group.addGroup("key_value").append("key", name).append("value", value.asText());
            }
            else if (value.isContainerNode()) {
                fill(group.addGroup(name), value);
            }
            else {
                switch (group.getType().getType(name).asPrimitiveType().getPrimitiveTypeName()) {
                    case INT64 -> group.add(name, value.asLong());
                    case INT32 -> group.add(name, value.asInt());
                    case BOOLEAN -> group.add(name, value.asBoolean());
                    default -> group.add(name, value.asText());
                }
            }
        });
    }

    @Override
    public void close()
            throws IOException
    {
        writer.close();
    }
}
