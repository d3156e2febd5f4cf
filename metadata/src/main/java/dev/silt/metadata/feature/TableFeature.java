package dev.silt.metadata.feature;

import com.google.common.collect.ImmutableSet;
import com.google.errorprone.annotations.Immutable;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.schema.TableSchema;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

import static java.util.Locale.ENGLISH;

/**
 * Every Delta table feature that we know: who must support it, how far we do, and what in a table turns it on.
 * A feature that is not listed here is refused by name.
 */
public enum TableFeature
{
    APPEND_ONLY("appendOnly", Scope.WRITERS, 2, Support.WRITE, property(TableConfiguration.APPEND_ONLY)),
    INVARIANTS("invariants", Scope.WRITERS, 2, Support.WRITE, fieldMetadata(FieldKeys.INVARIANT)),
    CHECK_CONSTRAINTS("checkConstraints", Scope.WRITERS, 3, Support.WRITE, propertyPrefix(TableConfiguration.CONSTRAINT_PREFIX)),
    CHANGE_DATA_FEED("changeDataFeed", Scope.WRITERS, 4, Support.WRITE, property(TableConfiguration.CHANGE_DATA_FEED)),
    GENERATED_COLUMNS("generatedColumns", Scope.WRITERS, 4, Support.WRITE, fieldMetadata(FieldKeys.GENERATION)),
    COLUMN_MAPPING("columnMapping", Scope.READERS, 5, Support.WRITE, (configuration, _) -> configuration.columnMapping() != ColumnMapping.NONE),
    IDENTITY_COLUMNS("identityColumns", Scope.WRITERS, 6, Support.WRITE, fieldMetadata(FieldKeys.IDENTITY_START)),
    COLUMN_DEFAULTS("allowColumnDefaults", Scope.WRITERS, 7, Support.WRITE, fieldMetadata("CURRENT_DEFAULT")),
    DELETION_VECTORS("deletionVectors", Scope.READERS, 7, Support.WRITE, property(TableConfiguration.DELETION_VECTORS)),
    TIMESTAMP_NTZ("timestampNtz", Scope.READERS, 7, Support.WRITE, fieldKind("timestamp_ntz")),
    TYPE_WIDENING("typeWidening", Scope.READERS, 7, Support.WRITE, property(TableConfiguration.TYPE_WIDENING)),
    VARIANT_TYPE("variantType", Scope.READERS, 7, Support.WRITE, fieldKind("variant")),
    VARIANT_SHREDDING("variantShredding", Scope.READERS, 7, Support.WRITE, property(TableConfiguration.VARIANT_SHREDDING)),
    VACUUM_PROTOCOL_CHECK("vacuumProtocolCheck", Scope.READERS, 7, Support.WRITE, never()),
    DOMAIN_METADATA("domainMetadata", Scope.WRITERS, 7, Support.WRITE, never()),
    V2_CHECKPOINT("v2Checkpoint", Scope.READERS, 7, Support.WRITE, propertyValue(TableConfiguration.CHECKPOINT_POLICY, "v2")),
    ROW_TRACKING("rowTracking", Scope.WRITERS, 7, Support.WRITE, property(TableConfiguration.ROW_TRACKING)),
    IN_COMMIT_TIMESTAMP("inCommitTimestamp", Scope.WRITERS, 7, Support.WRITE, property(TableConfiguration.IN_COMMIT_TIMESTAMPS)),
    CATALOG_MANAGED("catalogManaged", Scope.READERS, 7, Support.WRITE, never()),
    CLUSTERING("clustering", Scope.WRITERS, 7, Support.WRITE, never()),
    CHECKPOINT_PROTECTION("checkpointProtection", Scope.WRITERS, 7, Support.WRITE, never()),
    MATERIALIZE_PARTITION_COLUMNS("materializePartitionColumns", Scope.WRITERS, 7, Support.WRITE, never()),
    // Strings compare by their bytes, as the protocol allows
    COLLATIONS("collations", Scope.WRITERS, 7, Support.WRITE, never()),
    // A column of such a type is refused where the schema is parsed
    GEOSPATIAL("geospatial", Scope.READERS, 7, Support.READ, never()),
    ICEBERG_COMPAT_V1("icebergCompatV1", Scope.WRITERS, 7, Support.WRITE, property(TableConfiguration.ICEBERG_COMPAT_V1)),
    ICEBERG_COMPAT_V2("icebergCompatV2", Scope.WRITERS, 7, Support.WRITE, property(TableConfiguration.ICEBERG_COMPAT_V2));

    public enum Scope
    {
        WRITERS,
        /**
         * Readers and writers.
         */
        READERS,
    }

    public enum Support
    {
        READ,
        WRITE,
    }

    private final String featureName;
    private final Scope scope;
    private final int writerVersion;
    private final Support support;
    private final Trigger trigger;

    TableFeature(String featureName, Scope scope, int writerVersion, Support support, Trigger trigger)
    {
        this.featureName = featureName;
        this.scope = scope;
        this.writerVersion = writerVersion;
        this.support = support;
        this.trigger = trigger;
    }

    /**
     * Also finds a feature by the name that it had as a preview.
     */
    public static Optional<TableFeature> named(String name)
    {
        return Arrays.stream(values())
                .filter(feature -> feature.featureName.equalsIgnoreCase(name) || (feature.featureName + "-preview").equalsIgnoreCase(name))
                .findFirst();
    }

    public String featureName()
    {
        return featureName;
    }

    public Scope scope()
    {
        return scope;
    }

    /**
     * The first writer version that implies the feature, or 7 if it must be listed.
     */
    public int writerVersion()
    {
        return writerVersion;
    }

    public int readerVersion()
    {
        if (scope == Scope.WRITERS) {
            return 1;
        }
        return writerVersion < Protocol.WRITER_FEATURES_VERSION ? 2 : Protocol.READER_FEATURES_VERSION;
    }

    /**
     * This feature, and those that a protocol must support along with it.
     */
    public Set<TableFeature> withRequirements()
    {
        return switch (this) {
            case ROW_TRACKING, CLUSTERING, COLLATIONS -> ImmutableSet.of(DOMAIN_METADATA, this);
            case ICEBERG_COMPAT_V1, ICEBERG_COMPAT_V2 -> ImmutableSet.of(COLUMN_MAPPING, this);
            case VARIANT_SHREDDING -> ImmutableSet.of(VARIANT_TYPE, this);
            default -> ImmutableSet.of(this);
        };
    }

    public Support support()
    {
        return support;
    }

    public boolean isTurnedOnBy(TableConfiguration configuration, TableSchema schema)
    {
        return trigger.test(configuration, schema);
    }

    public boolean isSupportedBy(Protocol protocol)
    {
        if (protocol.minWriterVersion() < Protocol.WRITER_FEATURES_VERSION ? protocol.minWriterVersion() >= writerVersion : isListedIn(protocol.writerFeatures())) {
            return true;
        }
        return isListedIn(protocol.readerFeatures()) || (readerVersion() == 2 && protocol.minReaderVersion() == 2);
    }

    private boolean isListedIn(Set<String> names)
    {
        return names.stream().anyMatch(name -> named(name).orElse(null) == this);
    }

    private static Trigger property(String key)
    {
        return (configuration, _) -> configuration.isEnabled(key);
    }

    private static Trigger propertyValue(String key, String value)
    {
        return (configuration, _) -> configuration.get(key).filter(value::equalsIgnoreCase).isPresent();
    }

    private static Trigger propertyPrefix(String prefix)
    {
        return (configuration, _) -> configuration.entries().keySet().stream().anyMatch(key -> key.toLowerCase(ENGLISH).startsWith(prefix));
    }

    private static Trigger fieldMetadata(String key)
    {
        return (_, schema) -> schema.contains(field -> field.metadata().containsKey(key));
    }

    private static Trigger fieldKind(String kind)
    {
        return (_, schema) -> schema.contains(field -> field.is(kind));
    }

    private static Trigger never()
    {
        return (_, _) -> false;
    }

    @Immutable
    private interface Trigger
    {
        boolean test(TableConfiguration configuration, TableSchema schema);
    }
}
