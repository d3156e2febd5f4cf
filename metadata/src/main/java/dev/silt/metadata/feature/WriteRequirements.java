package dev.silt.metadata.feature;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.schema.ChangeColumns;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.TableStore;

import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * What a table must be like for Silt to write to it.
 */
final class WriteRequirements
{
    private WriteRequirements() {}

    static void check(TableStore store, TableDefinition definition)
    {
        checkProtocol(store, definition.protocol());
        checkNothingFallsBehind(store, definition.configuration());
        IcebergCompatibility.check(store, definition);
        CatalogManagement.checkWritable(store, definition);
        checkSchema(store, definition);
    }

    private static void checkProtocol(TableStore store, Protocol protocol)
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
    }

    private static void checkNothingFallsBehind(TableStore store, TableConfiguration configuration)
    {
        if (configuration.get("delta.universalFormat.enabledFormats").filter(formats -> !formats.isEmpty()).isPresent()) {
            throw store.error(NOT_SUPPORTED, "writing is not supported with UniForm, since the metadata of its other formats would fall behind");
        }
        if (configuration.get("delta.compatibility.symlinkFormatManifest.enabled").filter(Boolean::parseBoolean).isPresent()) {
            throw store.error(NOT_SUPPORTED, "writing is not supported with delta.compatibility.symlinkFormatManifest.enabled, since the manifests would fall behind");
        }
    }

    private static void checkSchema(TableStore store, TableDefinition definition)
    {
        TableSchema schema = definition.schema();
        for (String name : ImmutableList.of(ChangeColumns.TYPE.name(), ChangeColumns.VERSION, ChangeColumns.TIMESTAMP)) {
            if (definition.isActive(TableFeature.CHANGE_DATA_FEED) && schema.fields().stream().anyMatch(field -> name.equalsIgnoreCase(field.name()) || name.equalsIgnoreCase(field.physicalName()))) {
                throw store.error(NOT_SUPPORTED, "the change data feed needs the column name %s for itself, also in data files, where a renamed column keeps its first name".formatted(name));
            }
        }
        if (schema.contains(field -> field.metadata().containsKey("__COLLATIONS"))
                && Stream.of(TableFeature.INVARIANTS, TableFeature.CHECK_CONSTRAINTS, TableFeature.GENERATED_COLUMNS).anyMatch(definition::isActive)) {
            throw store.error(NOT_SUPPORTED, "writing is not supported with both collations and constraints or generated columns, since strings are compared by their bytes");
        }
    }
}
