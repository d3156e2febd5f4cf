package dev.silt.plugin.ddl;

import dev.silt.metadata.evolution.PropertyChanges;
import dev.silt.metadata.evolution.TableDraft;

import java.util.Map;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

/**
 * Sets what the catalog of a catalog-managed table asks of a new or replaced one.
 */
final class RequiredProperties
{
    private RequiredProperties() {}

    /**
     * @param given the Delta properties that the statement sets
     */
    static void apply(TableDraft draft, Map<String, String> given)
    {
        PropertyChanges changes = new PropertyChanges(draft);
        draft.store().owner().ifPresent(owner -> owner.requiredProperties().forEach((key, value) -> {
            // The catalog's own keys, such as the table's id, may have been copied from another table
            if (key.startsWith("delta.") && !given.getOrDefault(key, value).equalsIgnoreCase(value)) {
                throw draft.store().error(INVALID_TABLE_PROPERTY, "its catalog requires %s = %s of a managed table; give it a location to choose freely".formatted(key, value));
            }
            changes.set(key, Optional.of(value));
        }));
        changes.apply();
    }
}
