package dev.silt.metadata.expression;

import dev.silt.metadata.expression.Node.Literal;
import dev.silt.metadata.expression.Tokens.Sort;
import dev.silt.metadata.schema.DecimalValues;

import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Verify.verify;
import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.util.Locale.ENGLISH;

/**
 * The types and values of literals.
 */
final class Literals
{
    private static final Pattern NUMBER = Pattern.compile("(.*?)(bd|[lsydf]|)");
    private static final Pattern INTERVAL = Pattern.compile("\\s*([+-]?\\d+)\\s*(year|month|week|day|hour|minute|second)s?\\s*");

    private Literals() {}

    static Literal number(String text)
    {
        Matcher parts = NUMBER.matcher(text.toLowerCase(ENGLISH));
        verify(parts.matches());
        String digits = parts.group(1);
        BigDecimal value = DecimalValues.parse(digits);
        ValueType exact = switch (parts.group(2)) {
            case "y" -> ValueType.BYTE;
            case "s" -> ValueType.SHORT;
            case "l" -> ValueType.LONG;
            case "f" -> ValueType.FLOAT;
            case "d" -> ValueType.DOUBLE;
            case "bd" -> ValueType.decimalFor(value);
            default -> {
                if (digits.contains("e")) {
                    yield ValueType.DOUBLE;
                }
                int bits = value.toBigInteger().bitLength();
                if (digits.contains(".") || bits >= Long.SIZE) {
                    yield ValueType.decimalFor(value);
                }
                yield bits < Integer.SIZE ? ValueType.INT : ValueType.LONG;
            }
        };
        return converted(exact, digits);
    }

    static Literal typed(String type, String text)
    {
        return switch (type) {
            case "x" -> new Literal(ValueType.BINARY, wrappedBuffer(HexFormat.of().parseHex(text.length() % 2 == 0 ? text : "0" + text)));
            case "date", "timestamp", "timestamp_ltz", "timestamp_ntz" -> converted(ValueType.named(type).orElseThrow(), text);
            default -> throw new ExpressionException("%s literals are not supported".formatted(Values.shorten(type)));
        };
    }

    /**
     * An interval of one unit: {@code 3 DAYS}, {@code '3' DAY} or {@code '3 days'}.
     */
    static Literal interval(Tokens tokens)
    {
        String text = tokens.next().lowerCase();
        if (!INTERVAL.matcher(text).matches()) {
            text += " " + tokens.next(Sort.WORD).toLowerCase(ENGLISH);
        }
        Matcher parts = INTERVAL.matcher(text);
        if (!parts.matches()) {
            throw new ExpressionException("an interval must be a whole number of one unit, from seconds to years");
        }
        return new Literal(ValueType.INTERVAL, new TimeFunctions.Interval(Integer.parseInt(parts.group(1)), ChronoUnit.valueOf(parts.group(2).toUpperCase(ENGLISH) + "S")));
    }

    private static Literal converted(ValueType type, String text)
    {
        return new Literal(type, Casts.conversion(ValueType.STRING, type).apply(utf8Slice(text)));
    }
}
