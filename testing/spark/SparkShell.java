package dev.silt.testing.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.delta.tables.DeltaTable;
import io.delta.tables.DeltaTableBuilder;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Answers each line of JSON on the standard input with one on the standard output, and ends with its input.
 * It runs from source, on Spark's JDK and class path.
 */
public final class SparkShell
{
    private SparkShell() {}

    public static void main(String[] arguments)
            throws IOException
    {
        PrintStream answers = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err);
        ObjectMapper json = new ObjectMapper();
        SparkSession spark = SparkSession.builder().getOrCreate();
        spark.sparkContext().setLogLevel("WARN");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            JsonNode request = json.readTree(line);
            try {
                List<Row> rows = request.has("sql") ? spark.sql(request.get("sql").asText()).collectAsList() : create(spark, request);
                answers.println(json.writeValueAsString(Map.of("rows", rows.stream().map(SparkShell::text).toList())));
            }
            catch (Exception | AssertionError e) {
                e.printStackTrace();
                answers.println(json.writeValueAsString(Map.of("error", e.toString())));
            }
        }
        System.exit(0);
    }

    // For what SQL cannot say: a column's metadata
    private static List<Row> create(SparkSession spark, JsonNode request)
    {
        DeltaTableBuilder table = DeltaTable.create(spark).location(request.get("location").asText());
        for (StructField field : StructType.fromDDL(request.get("columns").asText()).fields()) {
            MetadataBuilder metadata = new MetadataBuilder().withMetadata(field.metadata());
            if (request.get("metadata").has(field.name())) {
                metadata.withMetadata(Metadata.fromJson(request.get("metadata").get(field.name()).asText()));
            }
            table.addColumn(new StructField(field.name(), field.dataType(), field.nullable(), metadata.build()));
        }
        table.execute();
        return List.of();
    }

    private static String text(Object value)
    {
        if (value instanceof Row row) {
            return text(row.toSeq());
        }
        if (value instanceof scala.collection.Seq<?> elements) {
            return CollectionConverters.asJava(elements).stream().map(SparkShell::text).toList().toString();
        }
        if (value instanceof scala.collection.Map<?, ?> map) {
            Map<String, String> entries = new TreeMap<>();
            CollectionConverters.asJava(map).forEach((key, entry) -> entries.put(text(key), text(entry)));
            return entries.toString();
        }
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : String.valueOf(value);
    }
}
