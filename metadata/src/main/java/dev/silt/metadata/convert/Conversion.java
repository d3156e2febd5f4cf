package dev.silt.metadata.convert;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.evolution.PropertyChanges;
import dev.silt.metadata.evolution.TableDraft;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.parquet.ParquetFile;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.DecimalValues;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.PartitionFolder;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.schema.StatisticsJson;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_BAD_DATA;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_SCHEMA;
import static java.util.Locale.ENGLISH;

/**
 * Makes the first commit for a folder of Parquet files. It reads each file's footer, and no rows.
 *
 * @param partitionTypes by column name in lower case, for those that should not be inferred
 * @param properties of the new table
 */
public record Conversion(TableStore store, Map<String, Type> partitionTypes, Map<String, String> properties)
{
    private record Footer(ParquetSchema schema, AddFile add) {}

    /**
     * Writes nothing.
     */
    public Transaction toTransaction(Function<String, Operation> operations)
    {
        store.checkMaintenanceAllowed("CONVERT");
        try {
            ParquetFolder folder = ParquetFolder.list(store);
            ParquetFolder.Entry first = folder.files().getFirst();
            ParquetSchema firstSchema = read(first, file -> ParquetSchema.of(file.schema(), first.path()));
            List<Field> partitionFields = partitionFields(folder, firstSchema.root());
            Set<List<String>> indexed = IndexedColumns.of(draft(firstSchema, partitionFields).define(), ImmutableList.of());
            List<Column> leaves = firstSchema.root().children().stream()
                    .flatMap(field -> new Column(field, Column.Role.DATA).leaves().stream())
                    .filter(leaf -> indexed.contains(leaf.physicalPath()))
                    .toList();

            AtomicReference<ParquetSchema> schema = new AtomicReference<>(firstSchema);
            List<Action> files = ReadAhead.map(folder.files().iterator(), ReadAhead.REQUESTS, entry -> footer(entry, firstSchema, partitionFields, leaves)).<Action>map(footer -> {
                schema.set(schema.get().unite(footer.schema()));
                return footer.add();
            }).toList();

            Operation operation = operations.apply("CONVERT")
                    .withParameter("numFiles", Integer.toString(files.size()))
                    .withParameter("partitionedBy", ActionJson.MAPPER.valueToTree(folder.partitionNames()).toString())
                    .withParameter("collectStats", "true")
                    .withParameter("sourceFormat", "parquet")
                    .withMetrics(ImmutableMap.of("numConvertedFiles", (long) files.size()));
            return draft(schema.get(), partitionFields).toTransaction(operation, files);
        }
        catch (MalformedException e) {
            throw store.error(DELTA_LAKE_INVALID_SCHEMA, "cannot convert %s: %s; nothing was changed".formatted(store.root(), e.getMessage()), e);
        }
    }

    private Footer footer(ParquetFolder.Entry entry, ParquetSchema firstSchema, List<Field> partitionFields, List<Column> leaves)
    {
        Map<String, String> values = new LinkedHashMap<>();
        Streams.forEachPair(partitionFields.stream(), entry.partition().stream(), (field, folder) -> values.put(field.name(), partitionValue(field, folder)));
        DataFile data = new DataFile(TableRoot.toLogPath(entry.path()), entry.size(), entry.modificationTime(), values);
        return read(entry, file -> {
            ParquetSchema schema = ParquetSchema.of(file.schema(), entry.path());
            // The statistics are read by the first file's types
            firstSchema.unite(schema);
            checkStoredPartitionColumns(entry, file, schema.root());
            return new Footer(schema, new AddFile(data, Optional.of(FooterStatistics.of(file, leaves))));
        });
    }

    @Nullable
    private String partitionValue(Field field, PartitionFolder folder)
    {
        String text = PartitionValues.format(field.type(), PartitionValues.parse(store, field, folder.value().orElse(null)));
        if (text != null && field.type() instanceof DecimalType && new BigDecimal(text).compareTo(DecimalValues.parse(folder.value().orElseThrow().strip())) != 0) {
            throw new MalformedException("partition value %s of column %s does not fit %s".formatted(folder.value().orElseThrow(), field.name(), field.type()));
        }
        return text;
    }

    // Readers take the folder's value, and the next rewrite would erase the file's
    private void checkStoredPartitionColumns(ParquetFolder.Entry entry, ParquetFile file, Field stored)
            throws IOException
    {
        for (PartitionFolder folder : entry.partition()) {
            int index = stored.indexOf(folder.name());
            if (index < 0 || stored.children().get(index).is(Field.VOID)) {
                continue;
            }
            Field field = stored.children().get(index);
            boolean comparable = StatisticsJson.hasBounds(field.type());
            if (!comparable || !FooterStatistics.holdsOnly(file, new Column(field, Column.Role.DATA), PartitionValues.parse(store, field, folder.value().orElse(null)))) {
                throw new MalformedException("file %s stores the partition column %s too, and its footer does not show that every row has the folder's value".formatted(entry.path(), field.name()));
            }
        }
    }

    private List<Field> partitionFields(ParquetFolder folder, Field stored)
    {
        List<String> names = folder.partitionNames();
        partitionTypes.keySet().stream().filter(given -> names.stream().noneMatch(given::equalsIgnoreCase)).findFirst().ifPresent(unknown -> {
            throw new MalformedException("its folders name no partition column %s, only %s".formatted(unknown, names));
        });
        return IntStream.range(0, names.size()).mapToObj(index -> {
            String name = names.get(index);
            // Some writers keep the column in the files too
            Optional<Type> storedType = Optional.of(stored.indexOf(name)).filter(found -> found >= 0).map(stored.children()::get).filter(field -> !field.is(Field.VOID)).map(Field::type);
            return DeltaTypes.toField(name, Optional.ofNullable(partitionTypes.get(name.toLowerCase(ENGLISH))).or(() -> storedType).orElseGet(() -> folder.inferType(store, index)));
        }).toList();
    }

    private TableDraft draft(ParquetSchema schema, List<Field> partitionFields)
    {
        List<String> partitionNames = partitionFields.stream().map(Field::name).toList();
        Stream<Field> data = schema.root().children().stream().filter(field -> partitionNames.stream().noneMatch(field.name()::equalsIgnoreCase));
        TableDraft draft = TableDraft.adopting(store, Stream.concat(data, partitionFields.stream()).toList(), partitionNames);
        PropertyChanges changes = new PropertyChanges(draft);
        properties.forEach((key, value) -> changes.set(key, Optional.of(value)));
        changes.apply();
        return draft;
    }

    private <T> T read(ParquetFolder.Entry entry, FooterReader<T> reader)
    {
        Location location = store.root().child(entry.path());
        try {
            return reader.read(ParquetFile.open(store.fileSystem().newInputFile(location, entry.size()), ParquetFile.FOOTER_ONLY));
        }
        catch (MalformedException e) {
            throw e;
        }
        catch (IOException | RuntimeException e) {
            throw store.readError(DELTA_LAKE_BAD_DATA, location, e);
        }
    }

    private interface FooterReader<T>
    {
        T read(ParquetFile file)
                throws IOException;
    }
}
