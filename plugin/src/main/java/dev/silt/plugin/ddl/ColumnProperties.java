package dev.silt.plugin.ddl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.expression.ColumnDefaults;
import dev.silt.metadata.expression.ExpressionException;
import dev.silt.metadata.expression.SparkExpression;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.longProperty;
import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * A column as CREATE TABLE and ADD COLUMN spell it, and the Delta field that it stands for.
 */
final class ColumnProperties
{
    private static final String GENERATED_AS = "generated_as";
    private static final String IDENTITY = "identity";
    private static final String IDENTITY_START = "identity_start";
    private static final String IDENTITY_STEP = "identity_step";
    private static final String DEFAULT_EXPRESSION = "default_expression";
    private static final String NOT_NULL = "not_null";

    private static final String PLACEHOLDER = "NULL";
    private static final String ALWAYS = "ALWAYS";
    private static final String BY_DEFAULT = "BY DEFAULT";

    static final List<PropertyMetadata<?>> ALL = ImmutableList.of(
            stringProperty(GENERATED_AS, "Spark SQL expression that computes the column from the others", null, false),
            new PropertyMetadata<>(IDENTITY, "ALWAYS or BY DEFAULT: when the column gets a unique number", VARCHAR, String.class, null, false, ColumnProperties::identity, value -> value),
            longProperty(IDENTITY_START, "First number of an identity column; 1 unless given", null, false),
            longProperty(IDENTITY_STEP, "Distance between the numbers of an identity column; 1 unless given", null, false),
            stringProperty(DEFAULT_EXPRESSION, "Spark SQL expression for a default that is not a literal", null, false),
            booleanProperty(NOT_NULL, "NOT NULL, as SHOW CREATE TABLE spells it for a column that statements may leave out", null, false));

    private ColumnProperties() {}

    static Field toField(ConnectorSession session, TableStore store, ColumnMetadata column)
    {
        Map<String, Object> properties = column.getProperties();
        Field field = DeltaTypes.toField(column.getName(), column.getType())
                .withNullable(column.isNullable() && !(boolean) properties.getOrDefault(NOT_NULL, false))
                .withComment(column.getComment());
        Optional<String> literal = column.getDefaultValue().filter(text -> !properties.containsKey(DEFAULT_EXPRESSION) || !text.equalsIgnoreCase(PLACEHOLDER));
        if (Stream.of(GENERATED_AS, IDENTITY, DEFAULT_EXPRESSION).filter(properties::containsKey).count() + literal.stream().count() > 1) {
            throw invalid(store, field, "can have only one of a default, %s and %s".formatted(GENERATED_AS, IDENTITY));
        }
        if (properties.containsKey(IDENTITY)) {
            return withIdentity(store, field, properties);
        }
        if (properties.containsKey(IDENTITY_START) || properties.containsKey(IDENTITY_STEP)) {
            throw invalid(store, field, "needs %s = '%s' or '%s' to have a start or a step".formatted(IDENTITY, ALWAYS, BY_DEFAULT));
        }
        if (properties.containsKey(DEFAULT_EXPRESSION)) {
            Field withExpression = field.withMetadata(ColumnDefaults.KEY, text(properties.get(DEFAULT_EXPRESSION)));
            if (!isLiteral(ColumnDefaults.forInsert(withExpression, session.getStart()).orElseThrow())) {
                throw invalid(store, field, "has a default that is not supported: " + properties.get(DEFAULT_EXPRESSION));
            }
            return withExpression;
        }
        return withDefault(session, store, field, literal).withMetadata(FieldKeys.GENERATION, text(properties.get(GENERATED_AS)));
    }

    /**
     * @param literal in Trino's SQL
     */
    static Field withDefault(ConnectorSession session, TableStore store, Field field, Optional<String> literal)
    {
        if (literal.isPresent() && isFilledInBySink(field)) {
            throw invalid(store, field, "is generated, so it cannot have a default");
        }
        try {
            return field.withMetadata(ColumnDefaults.KEY, literal.map(text -> TextNode.valueOf(ColumnDefaults.toSpark(field, text, session.getTimeZoneKey().getZoneId()))));
        }
        catch (ExpressionException e) {
            throw store.error(StandardErrorCode.INVALID_DEFAULT_COLUMN_VALUE, "the default of column %s: %s".formatted(field.name(), e.getMessage()), e);
        }
    }

    /**
     * The engine passes null for such a column when a statement leaves it out, so it must take the column for nullable.
     */
    static boolean isFilledInBySink(Field field)
    {
        return field.metadata().containsKey(FieldKeys.GENERATION) || field.metadata().containsKey(FieldKeys.IDENTITY_START);
    }

    /**
     * The engine looks for a default only where the table's description has one, and SHOW CREATE TABLE prints that, so it must be a literal.
     */
    static Optional<String> defaultLiteral(Field field)
    {
        return ColumnDefaults.describe(field).map(text -> isLiteral(text) ? text : PLACEHOLDER);
    }

    static Map<String, Object> of(Field field)
    {
        ImmutableMap.Builder<String, Object> properties = ImmutableMap.builder();
        SparkExpression.generationText(field).ifPresent(text -> properties.put(GENERATED_AS, text));
        if (ColumnDefaults.describe(field).filter(text -> !isLiteral(text)).isPresent()) {
            properties.put(DEFAULT_EXPRESSION, field.metadataValue(ColumnDefaults.KEY).orElseThrow().asText());
        }
        field.metadataValue(FieldKeys.IDENTITY_START).map(JsonNode::asLong).ifPresent(start -> {
            properties.put(IDENTITY, field.metadataValue(FieldKeys.IDENTITY_ALLOWS_EXPLICIT).filter(JsonNode::asBoolean).isPresent() ? BY_DEFAULT : ALWAYS);
            Optional.of(start).filter(value -> value != 1).ifPresent(value -> properties.put(IDENTITY_START, value));
            field.metadataValue(FieldKeys.IDENTITY_STEP).map(JsonNode::asLong).filter(value -> value != 1).ifPresent(value -> properties.put(IDENTITY_STEP, value));
        });
        if (!field.nullable() && isFilledInBySink(field)) {
            properties.put(NOT_NULL, true);
        }
        return properties.buildOrThrow();
    }

    private static boolean isLiteral(String described)
    {
        return !described.startsWith("spark_sql(");
    }

    private static Field withIdentity(TableStore store, Field field, Map<String, Object> properties)
    {
        long step = (long) properties.getOrDefault(IDENTITY_STEP, 1L);
        if (!field.is("long") || step == 0) {
            throw invalid(store, field, "must be a bigint with a step other than 0 to be an identity column");
        }
        return field.withMetadata(FieldKeys.IDENTITY_START, Optional.of(LongNode.valueOf((long) properties.getOrDefault(IDENTITY_START, 1L))))
                .withMetadata(FieldKeys.IDENTITY_STEP, Optional.of(LongNode.valueOf(step)))
                .withMetadata(FieldKeys.IDENTITY_ALLOWS_EXPLICIT, Optional.of(BooleanNode.valueOf(properties.get(IDENTITY).equals(BY_DEFAULT))));
    }

    private static String identity(Object typed)
    {
        String kind = ((String) typed).strip().toUpperCase(ENGLISH).replaceAll("[\\s_]+", " ");
        checkArgument(kind.equals(ALWAYS) || kind.equals(BY_DEFAULT), "it must be '%s' or '%s'", ALWAYS, BY_DEFAULT);
        return kind;
    }

    private static Optional<JsonNode> text(@Nullable Object value)
    {
        return Optional.ofNullable((String) value).map(TextNode::valueOf);
    }

    private static TrinoException invalid(TableStore store, Field field, String problem)
    {
        return store.error(StandardErrorCode.INVALID_COLUMN_PROPERTY, "column %s %s".formatted(field.name(), problem));
    }
}
