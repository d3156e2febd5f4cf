package dev.silt.metadata.feature;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.TableStore;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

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
        if (protocol.minWriterVersion() > Protocol.WRITER_FEATURES_VERSION) {
            throw store.error(NOT_SUPPORTED, "writer version %s is not supported".formatted(protocol.minWriterVersion()));
        }
        Set<String> refused = new TreeSet<>(Sets.filter(protocol.writerFeatures(), name -> TableFeature.named(name).isEmpty()));
        for (TableFeature feature : TableFeature.values()) {
            if (feature.support() == TableFeature.Support.READ && feature.isSupportedBy(protocol)) {
                refused.add(feature.featureName());
            }
        }
        if (!refused.isEmpty()) {
            throw store.error(NOT_SUPPORTED, "writing needs table features that are not supported: " + String.join(", ", refused));
        }
        if (configuration().get("delta.universalFormat.enabledFormats").filter(formats -> !formats.isEmpty()).isPresent()) {
            throw store.error(NOT_SUPPORTED, "writing is not supported with UniForm, since the metadata of its other formats would fall behind");
        }
        if (configuration().get("delta.compatibility.symlinkFormatManifest.enabled").filter(Boolean::parseBoolean).isPresent()) {
            throw store.error(NOT_SUPPORTED, "writing is not supported with delta.compatibility.symlinkFormatManifest.enabled, since the manifests would fall behind");
        }
        IcebergCompatibility.check(store, this);
        for (String name : ImmutableList.of("_change_type", "_commit_version", "_commit_timestamp")) {
            if (isActive(TableFeature.CHANGE_DATA_FEED) && schema.fields().stream().anyMatch(field -> name.equalsIgnoreCase(field.name()) || name.equalsIgnoreCase(field.physicalName()))) {
                throw store.error(NOT_SUPPORTED, "the change data feed needs the column name %s for itself, also in data files, where a renamed column keeps its first name".formatted(name));
            }
        }
        if (schema.contains(field -> field.metadata().containsKey("__COLLATIONS"))
                && Stream.of(TableFeature.INVARIANTS, TableFeature.CHECK_CONSTRAINTS, TableFeature.GENERATED_COLUMNS).anyMatch(this::isActive)) {
            throw store.error(NOT_SUPPORTED, "writing is not supported with both collations and constraints or generated columns, since strings are compared by their bytes");
        }
    }

    public void checkRowsRemovable(TableStore store)
    {
        if (isActive(TableFeature.APPEND_ONLY)) {
            throw store.error(NOT_SUPPORTED, "rows cannot be changed or deleted while %s is true".formatted(TableConfiguration.APPEND_ONLY));
        }
    }

    private static void checkReadable(TableStore store, Protocol protocol)
    {
        for (String name : ImmutableList.of("catalogManaged", "catalogOwned-preview")) {
            if (protocol.readerFeatures().contains(name)) {
                throw store.error(NOT_SUPPORTED, "the table feature %s is not supported: only its catalog knows the table's latest commits".formatted(name));
            }
        }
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
        for (JsonNode change : field.metadataValue("delta.typeChanges").orElse(MissingNode.getInstance())) {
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
