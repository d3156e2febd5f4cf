package dev.silt.metadata.evolution;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.feature.IcebergCompatibility;
import dev.silt.metadata.feature.Protocols;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnIds;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.schema.FieldPath;
import dev.silt.metadata.schema.SchemaJson;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.predicate.TupleDomain;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

/**
 * A table's next definition while a statement builds it. It turns into one transaction.
 */
public final class TableDraft
{
    // Spark accepts these in a name only under column mapping
    private static final CharMatcher NEEDS_MAPPING = CharMatcher.anyOf(" ,;{}()\n\t=");

    private final TableStore store;
    private final Optional<Snapshot> base;
    private final Optional<Snapshot> kept;
    private final Metadata identity;
    private final Map<String, String> configuration;
    private final Set<TableFeature> features = EnumSet.noneOf(TableFeature.class);
    private final ColumnIds ids;

    private Protocol protocol;
    private Optional<String> description;
    private Field root;
    private List<String> partitionNames;
    private ColumnMapping mapping;
    private Optional<DomainMetadata> clustering = Optional.empty();
    private boolean dependsOnRows;
    // Whether files hold the columns already, under their own names
    private boolean hasFiles;

    /**
     * @param base the version that the transaction follows
     * @param kept the same, unless the table starts afresh
     */
    private TableDraft(TableStore store, Optional<Snapshot> base, Optional<Snapshot> kept, Metadata metadata, TableSchema schema)
    {
        this.store = store;
        this.base = base;
        this.kept = kept;
        this.identity = metadata;
        this.configuration = new LinkedHashMap<>(metadata.configuration());
        this.ids = base.map(snapshot -> ColumnIds.after(snapshot.definition().metadata(), snapshot.schema())).orElseGet(() -> new ColumnIds(0));
        this.protocol = base.map(snapshot -> snapshot.definition().protocol()).orElse(Protocols.DEFAULT);
        this.description = metadata.description();
        this.root = Field.of("", Field.STRUCT, schema.fields());
        this.partitionNames = schema.partitionNames();
        this.mapping = schema.mapping();
        this.hasFiles = kept.isPresent();
        this.dependsOnRows = base.isPresent() && kept.isEmpty();
    }

    public static TableDraft altering(TableStore store, Snapshot snapshot)
    {
        return new TableDraft(store, Optional.of(snapshot), Optional.of(snapshot), snapshot.definition().metadata(), snapshot.schema());
    }

    /**
     * A new table, or a new start for one. That keeps the table's id, its protocol, and the properties that its history depends on.
     */
    public static TableDraft creating(TableStore store, Optional<Snapshot> replaced, List<Field> columns, List<String> partitionNames)
    {
        replaced.ifPresent(snapshot -> {
            snapshot.definition().checkWritable(store);
            snapshot.definition().checkRowsRemovable(store);
        });
        Metadata metadata = replaced.map(snapshot -> snapshot.definition().metadata())
                .map(old -> old.withConfiguration(Maps.filterKeys(old.configuration(), PropertyRules::outlivesReplace)))
                .map(TableDraft::createdNow)
                .orElseGet(() -> Metadata.create("", partitionNames, ImmutableMap.of()));
        try {
            return new TableDraft(store, replaced, Optional.empty(), metadata, new TableSchema(columns, partitionNames, ColumnMapping.NONE));
        }
        catch (MalformedException e) {
            throw store.error(StandardErrorCode.INVALID_TABLE_PROPERTY, e.getMessage(), e);
        }
    }

    /**
     * A new table of files that exist.
     */
    public static TableDraft adopting(TableStore store, List<Field> columns, List<String> partitionNames)
    {
        TableDraft draft = creating(store, Optional.empty(), columns, partitionNames);
        draft.hasFiles = true;
        return draft;
    }

    public void setDescription(Optional<String> newDescription)
    {
        description = newDescription;
    }

    /**
     * Checks the draft, and raises the protocol as far as what it turns on needs.
     */
    public TableDefinition define()
    {
        if (mapping == ColumnMapping.NONE && configuration().get(TableConfiguration.COLUMN_MAPPING_MODE).isEmpty() && turnsOn((_, schema) -> hasAwkwardName(schema))) {
            enableMapping(ColumnMapping.NAME);
        }
        if (ids.maxId() > 0) {
            put(ColumnIds.MAX_ID_PROPERTY, Optional.of(Integer.toString(ids.maxId())));
        }
        Arrays.stream(TableFeature.values()).filter(feature -> turnsOn(feature::isTurnedOnBy)).forEach(features::add);
        // Spark counts NOT NULL as an invariant
        if (turnsOn((_, schema) -> schema.fields().stream().anyMatch(field -> !field.nullable()))) {
            features.add(TableFeature.INVARIANTS);
        }
        protocol = Protocols.supporting(protocol, features);
        if (TableFeature.ROW_TRACKING.isSupportedBy(protocol)) {
            RowTrackingSetup.nameColumns(this);
        }
        StoredExpressions.admit(this);
        Metadata metadata = identity.withDescription(description).withSchema(SchemaJson.write(root.children()), partitionNames).withConfiguration(new LinkedHashMap<>(configuration));
        TableDefinition definition = TableDefinition.of(store, protocol, metadata);
        check(definition);
        return definition;
    }

    /**
     * The change, with the actions of the rows that it brings.
     */
    public Transaction toTransaction(Operation operation, List<Action> rows)
    {
        TableDefinition definition = define();
        List<Action> actions = new ArrayList<>();
        if (base.filter(snapshot -> snapshot.definition().protocol().equals(protocol)).isEmpty()) {
            actions.add(protocol);
        }
        actions.add(definition.metadata());
        clustering.ifPresent(actions::add);
        if (base.isPresent() && kept.isEmpty()) {
            actions.addAll(removeAll(store, base.get()));
        }
        if (kept.isPresent() && definition.isActive(TableFeature.ROW_TRACKING) && !kept.get().definition().isActive(TableFeature.ROW_TRACKING)) {
            actions.addAll(RowTrackingSetup.backfill(store, files()));
        }
        actions.addAll(rows);
        return new Transaction(base, operation, dependsOnRows ? ImmutableList.of(TupleDomain.all()) : ImmutableList.of(), actions);
    }

    public static List<Action> removeAll(TableStore store, Snapshot snapshot)
    {
        long now = System.currentTimeMillis();
        return snapshot.files(store, FileFilter.ALL).flatMap(FileGroup::addFiles).<Action>map(file -> file.toRemove(now, true)).toList();
    }

    /**
     * The files that the table keeps. Whoever looks at them makes the change conflict with concurrent writes.
     */
    public CloseableIterator<AddFile> files()
    {
        dependsOnRows |= kept.isPresent();
        return kept.map(snapshot -> snapshot.files(store, FileFilter.ALL).flatMap(FileGroup::addFiles)).orElseGet(() -> CloseableIterator.of(ImmutableList.of()));
    }

    public TableStore store()
    {
        return store;
    }

    /**
     * The version that is altered; absent for a table that starts afresh.
     */
    public Optional<Snapshot> kept()
    {
        return kept;
    }

    /**
     * Takes text for a column's name if there is such a column, and else for a path with dots.
     */
    public FieldPath path(String text)
    {
        try {
            List<FieldPath> paths = root.indexOf(text) >= 0 ? ImmutableList.of() : FieldPath.parseList(text);
            return paths.size() == 1 ? paths.getFirst() : FieldPath.of(text);
        }
        catch (MalformedException _) {
            return FieldPath.of(text);
        }
    }

    Field root()
    {
        return root;
    }

    List<Field> fields(FieldPath path)
    {
        return path.fieldsIn(root).orElseThrow(() -> store.error(StandardErrorCode.COLUMN_NOT_FOUND, "there is no column " + path));
    }

    Field field(FieldPath path)
    {
        return path.names().isEmpty() ? root : fields(path).getLast();
    }

    void replace(FieldPath path, Field field)
    {
        root = path.replaceIn(root, field);
    }

    /**
     * A new field as the schema will hold it.
     */
    Field admit(Field field)
    {
        return mapping == ColumnMapping.NONE ? field : ids.assign(field);
    }

    boolean isAdded(Field column)
    {
        return kept.filter(old -> old.schema().fields().stream().anyMatch(field -> field.physicalName().equals(column.physicalName()))).isEmpty();
    }

    ColumnMapping mapping()
    {
        return mapping;
    }

    void enableMapping(ColumnMapping mode)
    {
        mapping = mode;
        root = root.withChildren(root.children().stream().map(hasFiles ? ids::adopt : ids::assign).toList());
        put(TableConfiguration.COLUMN_MAPPING_MODE, Optional.of(mode.name().toLowerCase(ENGLISH)));
        require(TableFeature.COLUMN_MAPPING);
    }

    boolean isPartitionColumn(FieldPath path)
    {
        return partitionNames.stream().anyMatch(name -> FieldPath.of(name).startsWith(path));
    }

    List<String> partitionNames()
    {
        return partitionNames;
    }

    void setPartitionNames(List<String> names)
    {
        partitionNames = ImmutableList.copyOf(names);
    }

    TableConfiguration configuration()
    {
        return new TableConfiguration(configuration);
    }

    TableSchema schema()
    {
        return new TableSchema(root.children(), partitionNames, mapping);
    }

    void put(String key, Optional<String> value)
    {
        configuration.keySet().removeIf(other -> PropertyRules.isDelta(key) && other.equalsIgnoreCase(key) && !other.equals(key));
        value.ifPresentOrElse(text -> configuration.put(key, text), () -> configuration.remove(key));
    }

    void require(TableFeature feature)
    {
        features.add(feature);
    }

    void requireVersions(int readerVersion, int writerVersion)
    {
        protocol = Protocols.atLeast(protocol, readerVersion, writerVersion);
    }

    boolean supports(TableFeature feature)
    {
        return features.contains(feature) || feature.isSupportedBy(protocol);
    }

    /**
     * The clustering domain as it will be.
     */
    public Optional<DomainMetadata> clustering()
    {
        return clustering.or(() -> kept.flatMap(snapshot -> ClusteringColumns.domain(store, snapshot)));
    }

    void setClustering(DomainMetadata domain)
    {
        clustering = Optional.of(domain);
        require(TableFeature.CLUSTERING);
    }

    // What lay dormant before the change, for want of protocol support, stays so
    private boolean turnsOn(BiPredicate<TableConfiguration, TableSchema> test)
    {
        return test.test(configuration(), schema()) && kept.filter(old -> test.test(old.definition().configuration(), old.schema())).isEmpty();
    }

    private static boolean hasAwkwardName(TableSchema schema)
    {
        return schema.contains(field -> NEEDS_MAPPING.matchesAnyOf(field.name()));
    }

    private void check(TableDefinition definition)
    {
        if (definition.schema().dataColumns().isEmpty() && !partitionNames.isEmpty()) {
            throw store.error(NOT_SUPPORTED, "it needs a column that is not a partition column");
        }
        if (supports(TableFeature.CLUSTERING) && !partitionNames.isEmpty()) {
            throw store.error(NOT_SUPPORTED, "a table that is or has been clustered cannot be partitioned; give a new table either clustered_by or partitioned_by");
        }
        for (Column column : definition.schema().partitionColumns()) {
            if (isAdded(column.root()) && column.root().metadata().containsKey(FieldKeys.IDENTITY_START)) {
                throw store.error(NOT_SUPPORTED, "the identity column %s cannot partition it".formatted(column.name()));
            }
        }
        // Files that were written before lack what Iceberg needs
        if (IcebergCompatibility.isActive(definition) && kept.filter(old -> !IcebergCompatibility.isActive(old.definition())).isPresent()) {
            throw store.error(NOT_SUPPORTED, "Iceberg compatibility can be turned on only when a table is created or replaced");
        }
        clustering.ifPresent(domain -> ClusteringColumns.checkIndexed(this, definition));
        definition.checkWritable(store);
    }

    // As in Spark. It is how readers tell a replaced table from the one before.
    private static Metadata createdNow(Metadata metadata)
    {
        String fields = ((ObjectNode) ActionJson.parse("metaData", metadata.otherFields())).put("createdTime", System.currentTimeMillis()).toString();
        return new Metadata(metadata.id(), metadata.description(), metadata.schemaString(), metadata.partitionColumns(), metadata.configuration(), fields);
    }
}
