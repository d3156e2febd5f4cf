package dev.silt.metadata.expression;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.expression.ValueType.Kind;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.Micros;
import dev.silt.metadata.schema.TableSchema;
import io.airlift.slice.Slice;
import io.trino.spi.Page;

import java.time.Instant;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.airlift.slice.Slices.utf8Slice;
import static java.util.Locale.ENGLISH;

/**
 * A column's default, between Spark's expression in the schema and the literal that Trino's engine fills in.
 */
public final class ColumnDefaults
{
    public static final String KEY = "CURRENT_DEFAULT";

    private static final TableSchema NO_COLUMNS = new TableSchema(ImmutableList.of(), ImmutableList.of(), ColumnMapping.NONE);
    private static final Pattern QUOTED = Pattern.compile("([A-Za-z ]*?) ?'(.*)'", Pattern.DOTALL);

    private ColumnDefaults() {}

    /**
     * The default as listings show it. One that is no fixed value shows as {@code spark_sql('...')}.
     */
    public static Optional<String> describe(Field column)
    {
        return toTrino(column, Optional.empty());
    }

    /**
     * The default for a statement that began at {@code now}. One outside the subset is not a literal, so the engine refuses the statement and quotes it.
     */
    public static Optional<String> forInsert(Field column, Instant now)
    {
        return toTrino(column, Optional.of(now));
    }

    /**
     * The text to store for a literal that a user gave.
     *
     * @param zone for a timestamp that names none
     */
    public static String toSpark(Field column, String trinoLiteral, ZoneId zone)
    {
        return SparkExpression.refusing(trinoLiteral, () -> {
            ValueType type = ValueType.of(column);
            Object value = SparkExpression.assign(parseTrino(trinoLiteral.strip(), type, zone), column).at(new Page(1), 0);
            return value == null ? "NULL" : sparkLiteral(type, value);
        });
    }

    private static Optional<String> toTrino(Field column, Optional<Instant> now)
    {
        return column.metadataValue(KEY).map(JsonNode::asText).map(text -> {
            try {
                Binder binder = new Binder(NO_COLUMNS, now.orElse(Instant.EPOCH));
                Object value = SparkExpression.refusing(text, () -> SparkExpression.assign(binder.bind(Parser.parse(text)), column).at(new Page(1), 0));
                if (now.isEmpty() && binder.usesClock()) {
                    return opaque(text);
                }
                return value == null ? "NULL" : trinoLiteral(ValueType.of(column), value);
            }
            catch (ExpressionException _) {
                return opaque(text);
            }
        });
    }

    private static String opaque(String text)
    {
        return "spark_sql(%s)".formatted(trinoString(text));
    }

    private static Term parseTrino(String literal, ValueType target, ZoneId zone)
    {
        Matcher quoted = QUOTED.matcher(literal);
        if (!quoted.matches()) {
            return new Binder(NO_COLUMNS, Instant.EPOCH).bind(Parser.parse(decimalDigits(literal.replace("_", ""))));
        }
        String text = quoted.group(2).replace("''", "'");
        String name = quoted.group(1).toLowerCase(ENGLISH);
        Node.Literal value = switch (name) {
            case "", "varchar", "char" -> Node.Literal.of(text);
            case "x" -> Literals.typed(name, text.replace(" ", ""));
            case "decimal" -> Literals.number(text.strip() + "bd");
            default -> {
                ValueType type = ValueType.named(name.equals("double precision") ? "double" : name).orElseThrow(() -> new ExpressionException("%s literals are not supported".formatted(name)));
                ValueType read = type.isTime() && target.isTime() && type.kind() != Kind.DATE ? ValueType.TIMESTAMP_NTZ : type;
                yield new Node.Literal(read, Casts.conversion(ValueType.STRING, read).apply(utf8Slice(withSeconds(text))));
            }
        };
        if (target.kind() == Kind.TIMESTAMP && (value.type().isTime() || value.type().kind() == Kind.STRING)) {
            return Term.of(target, Micros.of(TimeTexts.parseTimestamp(withSeconds(text.strip()), zone).toOffsetDateTime()));
        }
        return Term.of(value.type(), value.value());
    }

    // Trino allows a zone right after the minutes
    private static String withSeconds(String text)
    {
        return text.replaceFirst("^(\\S+ \\d\\d?:\\d\\d?+)(?!:)", "$1:00");
    }

    // Trino also has integers in base 16, 8 and 2
    private static String decimalDigits(String literal)
    {
        Matcher prefixed = Pattern.compile("(-?)0([xob])(\\p{XDigit}+)").matcher(literal.toLowerCase(ENGLISH));
        if (!prefixed.matches()) {
            return literal;
        }
        return String.valueOf(Long.parseLong(prefixed.group(1) + prefixed.group(3), ImmutableMap.of("x", 16, "o", 8, "b", 2).get(prefixed.group(2))));
    }

    private static String trinoLiteral(ValueType type, Object value)
    {
        String text = Casts.text(type, value);
        return switch (type.kind()) {
            case STRING -> trinoString(text);
            case BINARY -> binary(value);
            case DECIMAL -> "DECIMAL '%s'".formatted(text);
            case FLOAT -> "REAL '%s'".formatted(text);
            case DOUBLE -> "DOUBLE '%s'".formatted(text);
            case DATE -> "DATE '%s'".formatted(text);
            case TIMESTAMP_NTZ -> "TIMESTAMP '%s'".formatted(text);
            case TIMESTAMP -> "TIMESTAMP '%s UTC'".formatted(text);
            default -> text;
        };
    }

    private static String sparkLiteral(ValueType type, Object value)
    {
        String text = Casts.text(type, value);
        return switch (type.kind()) {
            case STRING -> "'%s'".formatted(text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{"));
            case BINARY -> binary(value);
            case FLOAT, DOUBLE -> "CAST('%s' AS %s)".formatted(text, type);
            case DATE, TIMESTAMP_NTZ -> "%s '%s'".formatted(type, text);
            case TIMESTAMP -> "TIMESTAMP '%sZ'".formatted(text);
            default -> text;
        };
    }

    private static String trinoString(String text)
    {
        return "'%s'".formatted(text.replace("'", "''"));
    }

    private static String binary(Object value)
    {
        return "X'%s'".formatted(HexFormat.of().withUpperCase().formatHex(((Slice) value).getBytes()));
    }
}
