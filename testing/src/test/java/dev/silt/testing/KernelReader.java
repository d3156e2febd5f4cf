package dev.silt.testing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.delta.kernel.Scan;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Table;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.ByteType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import io.delta.kernel.utils.CloseableIterator;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import org.apache.hadoop.conf.Configuration;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

import static java.time.ZoneOffset.UTC;

/**
 * Reads tables with Delta Kernel for Java, which shares no code with Silt. Rows are text, so that the two can be compared.
 */
public final class KernelReader
{
    private static final Engine ENGINE = DefaultEngine.create(new Configuration());

    private KernelReader() {}

    public static List<String> rows(Path table)
    {
        return rows(latest(table).getScanBuilder().build());
    }

    public static List<String> rows(Path table, long version)
    {
        return rows(Table.forPath(ENGINE, table.toString()).getSnapshotAsOfVersion(ENGINE, version).getScanBuilder().build());
    }

    /**
     * The rows of the files that Kernel keeps for a filter, going by their statistics.
     */
    public static List<String> rowsOfFilesMatching(Path table, Predicate filter)
    {
        return rows(latest(table).getScanBuilder().withFilter(filter).build());
    }

    /**
     * Trino's rows in the same form.
     */
    public static List<String> rows(MaterializedResult result)
    {
        return result.getMaterializedRows().stream().map(KernelReader::text).sorted().toList();
    }

    private static Snapshot latest(Path table)
    {
        return Table.forPath(ENGINE, table.toString()).getLatestSnapshot(ENGINE);
    }

    private static List<String> rows(Scan scan)
    {
        Row state = scan.getScanState(ENGINE);
        List<String> rows = new ArrayList<>();
        try (CloseableIterator<FilteredColumnarBatch> batches = scan.getScanFiles(ENGINE)) {
            while (batches.hasNext()) {
                for (Row file : ImmutableList.copyOf(batches.next().getRows())) {
                    CloseableIterator<ColumnarBatch> physical = ENGINE.getParquetHandler()
                            .readParquetFiles(Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)), ScanStateRow.getPhysicalDataReadSchema(state), Optional.empty())
                            .map(FileReadResult::getData);
                    try (CloseableIterator<FilteredColumnarBatch> logical = Scan.transformPhysicalData(ENGINE, state, file, physical)) {
                        logical.forEachRemaining(data -> addRows(data, rows));
                    }
                }
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows.stream().sorted().toList();
    }

    private static void addRows(FilteredColumnarBatch batch, List<String> rows)
    {
        ColumnarBatch data = batch.getData();
        IntStream.range(0, data.getSize())
                .filter(row -> batch.getSelectionVector().map(selected -> selected.getBoolean(row)).orElse(true))
                .forEach(row -> rows.add(text(IntStream.range(0, data.getSchema().length()).mapToObj(column -> value(data.getColumnVector(column), row)).toList())));
    }

    private static Object value(ColumnVector vector, int row)
    {
        if (vector.isNullAt(row)) {
            return null;
        }
        return switch (vector.getDataType()) {
            case BooleanType _ -> vector.getBoolean(row);
            case ByteType _ -> vector.getByte(row);
            case ShortType _ -> vector.getShort(row);
            case IntegerType _ -> vector.getInt(row);
            case LongType _ -> vector.getLong(row);
            case FloatType _ -> vector.getFloat(row);
            case DoubleType _ -> vector.getDouble(row);
            case DecimalType _ -> vector.getDecimal(row);
            case StringType _ -> vector.getString(row);
            case BinaryType _ -> vector.getBinary(row);
            case DateType _ -> LocalDate.ofEpochDay(vector.getInt(row));
            case TimestampType _ -> Instant.EPOCH.plus(vector.getLong(row), ChronoUnit.MICROS);
            case TimestampNTZType _ -> LocalDateTime.ofInstant(Instant.EPOCH.plus(vector.getLong(row), ChronoUnit.MICROS), UTC);
            case StructType struct -> IntStream.range(0, struct.length()).mapToObj(field -> value(vector.getChild(field), row)).toList();
            case ArrayType _ -> values(vector.getArray(row).getElements());
            case MapType _ -> {
                MapValue entries = vector.getMap(row);
                Map<Object, Object> map = new HashMap<>();
                Streams.forEachPair(values(entries.getKeys()).stream(), values(entries.getValues()).stream(), map::put);
                yield map;
            }
            default -> throw new IllegalArgumentException("Kernel's values are not compared for " + vector.getDataType());
        };
    }

    private static List<Object> values(ColumnVector vector)
    {
        return IntStream.range(0, vector.getSize()).mapToObj(index -> value(vector, index)).toList();
    }

    private static String text(Object value)
    {
        return switch (value) {
            case null -> "null";
            case MaterializedRow row -> text(row.getFields());
            case List<?> list -> list.stream().map(KernelReader::text).toList().toString();
            case Map<?, ?> map -> map.entrySet().stream().map(entry -> text(entry.getKey()) + "=" + text(entry.getValue())).sorted().toList().toString();
            case byte[] bytes -> HexFormat.of().formatHex(bytes);
            case ZonedDateTime time -> time.toInstant().toString();
            case String string -> "'" + string + "'";
            default -> value.toString();
        };
    }
}
