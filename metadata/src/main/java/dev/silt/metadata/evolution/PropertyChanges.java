package dev.silt.metadata.evolution;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.TableSchema;
import io.trino.spi.StandardErrorCode;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

/**
 * Sets and removes table properties, and does what each of them asks of the table.
 */
public final class PropertyChanges
{
    private final TableDraft draft;
    private final Map<String, Optional<String>> changes = new TreeMap<>();

    public PropertyChanges(TableDraft draft)
    {
        this.draft = draft;
    }

    /**
     * Takes a key and a value as a user typed them.
     *
     * @param typedValue absent to remove the property
     */
    public void set(String typedKey, Optional<String> typedValue)
    {
        checked(() -> {
            String key = PropertyRules.canonicalKey(typedKey);
            Optional<String> value = typedValue.map(text -> PropertyRules.canonicalValue(key, text));
            Optional<String> earlier = changes.computeIfAbsent(key, _ -> value);
            if (!earlier.equals(value)) {
                throw new MalformedException("property %s is given twice, as %s and as %s".formatted(key, earlier.orElse("NULL"), value.orElse("NULL")));
            }
        });
    }

    public void setUnlessGiven(String key, Optional<String> value)
    {
        changes.putIfAbsent(key, value);
    }

    /**
     * Returns the properties that were set, in their canonical spelling.
     */
    public Map<String, String> apply()
    {
        checked(() -> changes.forEach(this::apply));
        Map<String, String> given = new TreeMap<>();
        changes.forEach((key, value) -> value.ifPresent(text -> given.put(key, text)));
        // Also when the property stood there already, with no support in the protocol
        TableSchema noColumns = new TableSchema(ImmutableList.of(), ImmutableList.of(), ColumnMapping.NONE);
        Arrays.stream(TableFeature.values()).filter(feature -> feature.isTurnedOnBy(new TableConfiguration(given), noColumns)).forEach(draft::require);
        return given;
    }

    private void apply(String key, Optional<String> value)
    {
        if (key.equals(PropertyRules.READER_VERSION) || key.equals(PropertyRules.WRITER_VERSION) || key.startsWith(PropertyRules.FEATURE_PREFIX)) {
            raiseProtocol(key, value.orElseThrow(() -> new MalformedException("%s cannot be removed, since a table's protocol is never lowered".formatted(key))));
            return;
        }
        if (key.equals(TableConfiguration.COLUMN_MAPPING_MODE)) {
            setMapping(value.map(text -> ColumnMapping.valueOf(text.toUpperCase(ENGLISH))).orElse(ColumnMapping.NONE));
        }
        if (key.equals(TableConfiguration.IN_COMMIT_TIMESTAMPS) && !value.equals(Optional.of("true"))) {
            TableConfiguration.TIMESTAMP_ENABLEMENT.forEach(enablement -> draft.put(enablement, Optional.empty()));
        }
        draft.put(key, value);
        for (ColumnList list : ColumnList.values()) {
            if (key.equals(list.key())) {
                list.set(draft, list.in(draft.configuration()));
            }
        }
    }

    private void raiseProtocol(String key, String value)
    {
        switch (key) {
            case PropertyRules.READER_VERSION -> draft.requireVersions(Integer.parseInt(value), 1);
            case PropertyRules.WRITER_VERSION -> draft.requireVersions(1, Integer.parseInt(value));
            default -> {
                String name = key.substring(PropertyRules.FEATURE_PREFIX.length());
                TableFeature feature = TableFeature.named(name).orElseThrow(() -> new MalformedException("table feature %s is not supported".formatted(name)));
                if (!draft.supports(feature)) {
                    // A legacy version would bring all older features along
                    draft.requireVersions(1, Protocol.WRITER_FEATURES_VERSION);
                }
                draft.require(feature);
                if (feature == TableFeature.CLUSTERING) {
                    ClusteringColumns.set(draft, ClusteringColumns.of(draft));
                }
            }
        }
    }

    private void setMapping(ColumnMapping mode)
    {
        if (mode == draft.mapping()) {
            return;
        }
        if (draft.kept().isPresent() && (draft.mapping() != ColumnMapping.NONE || mode != ColumnMapping.NAME)) {
            throw draft.store().error(NOT_SUPPORTED, "column mapping cannot change from %s to %s, only from NONE to NAME; CREATE OR REPLACE TABLE can rewrite the table in any mode"
                    .formatted(draft.mapping(), mode));
        }
        draft.enableMapping(mode);
    }

    private void checked(Runnable step)
    {
        try {
            step.run();
        }
        catch (MalformedException e) {
            throw draft.store().error(StandardErrorCode.INVALID_TABLE_PROPERTY, e.getMessage(), e);
        }
    }
}
