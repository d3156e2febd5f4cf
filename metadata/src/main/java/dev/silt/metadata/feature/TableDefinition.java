package dev.silt.metadata.feature;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.TableStore;

import java.util.List;
import java.util.Optional;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_SCHEMA;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * A protocol and a metadata action that we can read, and what they mean together.
 */
public record TableDefinition(Protocol protocol, Metadata metadata, TableSchema schema)
{
    public static TableDefinition of(TableStore store, Protocol protocol, Metadata metadata)
    {
        checkReadable(store, protocol);
        try {
            ColumnMapping mapping = TableFeature.COLUMN_MAPPING.isSupportedBy(protocol) ? new TableConfiguration(metadata.configuration()).columnMapping() : ColumnMapping.NONE;
            TableSchema schema = TableSchema.of(metadata, mapping);
            if (mapping == ColumnMapping.NONE) {
                checkMappingNotLost(store, metadata, schema);
            }
            schema.fields().forEach(TableDefinition::checkTypeChanges);
            return new TableDefinition(protocol, metadata, schema);
        }
        catch (MalformedException e) {
            throw store.error(DELTA_LAKE_INVALID_SCHEMA, e.getMessage(), e);
        }
    }

    public TableConfiguration configuration()
    {
        return new TableConfiguration(metadata.configuration());
    }

    /**
     * The columns that a query may name although the schema does not have them.
     */
    public List<Column> hiddenColumns()
    {
        return ImmutableList.<Column>builder()
                .add(Column.PATH, Column.FILE_SIZE, Column.FILE_MODIFIED_TIME)
                .addAll(RowTracking.of(this).map(RowTracking::columns).orElse(ImmutableList.of()))
                .build();
    }

    /**
     * Whether the protocol supports the feature and the table turns it on.
     */
    public boolean isActive(TableFeature feature)
    {
        return feature.isSupportedBy(protocol) && feature.isTurnedOnBy(configuration(), schema);
    }

    public void checkWritable(TableStore store)
    {
        WriteRequirements.check(store, this);
    }

    public void checkRowsRemovable(TableStore store)
    {
        if (isActive(TableFeature.APPEND_ONLY)) {
            throw store.error(NOT_SUPPORTED, "rows cannot be changed or deleted while %s is true; to allow it, set that to false in extra_properties".formatted(TableConfiguration.APPEND_ONLY));
        }
    }

    private static void checkReadable(TableStore store, Protocol protocol)
    {
        CatalogManagement.checkReadable(store, protocol);
        List<String> unknown = protocol.readerFeatures().stream().filter(name -> TableFeature.named(name).isEmpty()).sorted().toList();
        if (!unknown.isEmpty()) {
            throw store.error(NOT_SUPPORTED, "reading needs table features that are not supported: " + String.join(", ", unknown));
        }
        if (protocol.minReaderVersion() > Protocol.READER_FEATURES_VERSION) {
            throw store.error(NOT_SUPPORTED, "reader version %s is not supported".formatted(protocol.minReaderVersion()));
        }
    }

    /**
     * Some writers drop the features that the old protocol implied. Going by logical names then would read every value as null.
     */
    private static void checkMappingNotLost(TableStore store, Metadata metadata, TableSchema schema)
    {
        Optional<String> mode = new TableConfiguration(metadata.configuration()).get(TableConfiguration.COLUMN_MAPPING_MODE).filter(text -> !text.equalsIgnoreCase("none"));
        if (mode.isPresent() && schema.contains(field -> field.metadataValue(ColumnMapping.PHYSICAL_NAME_KEY).filter(name -> !name.asText().equals(field.name())).isPresent())) {
            throw store.error(DELTA_LAKE_INVALID_TABLE, "%s is %s and its columns have physical names, but its protocol lacks the feature columnMapping; commit a protocol that has it"
                    .formatted(TableConfiguration.COLUMN_MAPPING_MODE, mode.get()));
        }
    }

    private static void checkTypeChanges(Field field)
    {
        for (JsonNode change : field.metadataValue(FieldKeys.TYPE_CHANGES).orElse(MissingNode.getInstance())) {
            String from = change.path("fromType").asText();
            String to = change.path("toType").asText();
            boolean supported = from.equals(Field.VOID) || DeltaTypes.primitive(from)
                    .flatMap(source -> DeltaTypes.primitive(to).map(target -> source.equals(target) || DeltaTypes.canWiden(source, target)))
                    .orElse(false);
            if (!supported) {
                throw new MalformedException("field %s changed from %s to %s, which is not a widening".formatted(field.name(), from, to));
            }
        }
        field.children().forEach(TableDefinition::checkTypeChanges);
    }
}
