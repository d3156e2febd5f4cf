package dev.silt.metadata.expression;

import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.SliceUtf8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static dev.silt.metadata.expression.FunctionTable.ANY;
import static dev.silt.metadata.expression.ValueType.BINARY;
import static dev.silt.metadata.expression.ValueType.BOOLEAN;
import static dev.silt.metadata.expression.ValueType.INT;
import static dev.silt.metadata.expression.ValueType.STRING;
import static io.airlift.slice.SliceUtf8.countCodePoints;
import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.utf8Slice;

/**
 * Functions of strings, which count in code points, and of binary values.
 */
final class StringFunctions
{
    private StringFunctions() {}

    static void addTo(FunctionTable table)
    {
        table.add("length,len,char_length,character_length", 1, 1, arguments -> {
            Term value = bytesOrText(arguments.getFirst());
            return value.map(INT, bytes -> length(value.type(), (Slice) bytes));
        });
        table.add("octet_length", 1, 1, arguments -> bytesOrText(arguments.getFirst()).map(INT, bytes -> (long) ((Slice) bytes).length()));
        table.add("upper,ucase", STRING, List.of(STRING), values -> utf8Slice(values.text(0).toUpperCase(Locale.ROOT)));
        table.add("lower,lcase", STRING, List.of(STRING), values -> utf8Slice(values.text(0).toLowerCase(Locale.ROOT)));
        table.add("reverse", STRING, List.of(STRING), values -> SliceUtf8.reverse(values.bytes(0)));
        table.add("btrim", STRING, 1, List.of(STRING, STRING), values -> SliceUtf8.trim(values.bytes(0), trimmed(values, 1)));
        table.add("trim", STRING, 1, List.of(STRING, STRING), values -> SliceUtf8.trim(values.bytes(values.size() - 1), trimmed(values, 0)));
        table.add("ltrim", STRING, 1, List.of(STRING, STRING), values -> SliceUtf8.leftTrim(values.bytes(values.size() - 1), trimmed(values, 0)));
        table.add("rtrim", STRING, 1, List.of(STRING, STRING), values -> SliceUtf8.rightTrim(values.bytes(values.size() - 1), trimmed(values, 0)));
        table.add("substring,substr", 2, 3, StringFunctions::substring);
        table.add("left", STRING, List.of(STRING, INT), values -> substring(STRING, values.bytes(0), 1, values.whole(1)));
        table.add("right", STRING, List.of(STRING, INT), values -> substring(STRING, values.bytes(0), -values.whole(1), values.whole(1)));
        table.add("lpad", STRING, 2, List.of(STRING, INT, STRING), values -> pad(values, true));
        table.add("rpad", STRING, 2, List.of(STRING, INT, STRING), values -> pad(values, false));
        table.add("replace", STRING, 2, List.of(STRING, STRING, STRING), StringFunctions::replace);
        table.add("contains", BOOLEAN, List.of(STRING, STRING), values -> searched(values, 0, 1).contains(values.text(1)));
        table.add("startswith", BOOLEAN, List.of(STRING, STRING), values -> values.text(0).startsWith(values.text(1)));
        table.add("endswith", BOOLEAN, List.of(STRING, STRING), values -> values.text(0).endsWith(values.text(1)));
        table.add("instr", INT, List.of(STRING, STRING), values -> find(searched(values, 0, 1), values.text(1)));
        table.add("locate,position", INT, List.of(STRING, STRING), values -> find(searched(values, 1, 0), values.text(0)));
        table.add("concat,||", 1, ANY, StringFunctions::concat);
        table.add("concat_ws", 1, ANY, StringFunctions::join);
        table.add("md5", STRING, List.of(BINARY), values -> digest("MD5", values.bytes(0)));
        table.add("sha,sha1", STRING, List.of(BINARY), values -> digest("SHA-1", values.bytes(0)));
        table.add("sha2", STRING, List.of(BINARY, INT), values -> digest("SHA-" + (values.whole(1) == 0 ? 256 : values.whole(1)), values.bytes(0)));
    }

    /**
     * The first operand, once it is known that searching it for the second is quick enough.
     */
    private static String searched(Operands values, int text, int part)
    {
        Growth.checkSearch(values.bytes(text), values.bytes(part));
        return values.text(text);
    }

    private static Term bytesOrText(Term term)
    {
        return term.type().equals(BINARY) ? term : term.coerce(STRING);
    }

    private static long length(ValueType type, Slice value)
    {
        return type.equals(BINARY) ? value.length() : countCodePoints(value);
    }

    private static int[] trimmed(Operands values, int index)
    {
        return (values.size() == 1 ? " " : searched(values, index, 1 - index)).codePoints().toArray();
    }

    private static Term substring(List<Term> arguments)
    {
        Term value = bytesOrText(arguments.getFirst());
        Term count = arguments.size() == 3 ? arguments.getLast().coerce(INT) : Term.of(INT, (long) Integer.MAX_VALUE);
        return Term.strict(value.type(), List.of(value, arguments.get(1).coerce(INT), count), values -> substring(value.type(), values.bytes(0), values.whole(1), values.whole(2)));
    }

    private static Slice substring(ValueType type, Slice value, long position, long count)
    {
        long length = length(type, value);
        long first = position < 0 ? length + position : Math.max(position - 1, 0);
        int start = Math.clamp(first, 0, (int) length);
        int end = Math.clamp(first + count, start, (int) length);
        if (start == end) {
            return EMPTY_SLICE;
        }
        return type.equals(BINARY) ? value.slice(start, end - start) : SliceUtf8.substring(value, start, end - start);
    }

    private static Slice pad(Operands values, boolean left)
    {
        int[] padding = (values.size() == 3 ? values.text(2) : " ").codePoints().toArray();
        long missing = values.whole(1) - countCodePoints(values.bytes(0));
        if (missing <= 0 || padding.length == 0) {
            return substring(STRING, values.bytes(0), 1, values.whole(1));
        }
        Growth.add(missing);
        StringBuilder added = new StringBuilder();
        for (int i = 0; i < missing; i++) {
            added.appendCodePoint(padding[i % padding.length]);
        }
        return utf8Slice(left ? added + values.text(0) : values.text(0) + added);
    }

    private static Slice replace(Operands values)
    {
        String search = values.text(1);
        String replacement = Matcher.quoteReplacement(values.size() == 3 ? values.text(2) : "");
        return search.isEmpty() ? values.bytes(0) : PatternFunctions.replace(Pattern.compile(search, Pattern.LITERAL), values.text(0), replacement);
    }

    private static long find(String text, String part)
    {
        int index = text.indexOf(part);
        return index < 0 ? 0 : text.codePointCount(0, index) + 1L;
    }

    private static Term concat(List<Term> arguments)
    {
        ValueType type = arguments.stream().allMatch(term -> term.type().equals(BINARY)) ? BINARY : STRING;
        List<Term> parts = arguments.stream().map(term -> term.coerce(type)).toList();
        return Term.of(type, parts, (page, position) -> {
            SliceOutput output = new DynamicSliceOutput(0);
            int longest = 0;
            for (Term part : parts) {
                if (!(part.at(page, position) instanceof Slice value)) {
                    return null;
                }
                longest = Growth.hold(longest, value);
                output.writeBytes(value);
            }
            return output.slice();
        });
    }

    private static Term join(List<Term> arguments)
    {
        List<Term> parts = arguments.stream().map(term -> term.coerce(STRING)).toList();
        return Term.of(STRING, parts, (page, position) -> {
            if (!(parts.getFirst().at(page, position) instanceof Slice separator)) {
                return null;
            }
            StringJoiner joined = new StringJoiner(separator.toStringUtf8());
            int longest = 0;
            for (Term part : parts.subList(1, parts.size())) {
                if (part.at(page, position) instanceof Slice value) {
                    longest = Growth.hold(longest, value);
                    Growth.add(separator.length());
                    joined.add(value.toStringUtf8());
                }
            }
            return utf8Slice(joined.toString());
        });
    }

    private static Slice digest(String algorithm, Slice value)
    {
        try {
            return utf8Slice(HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(value.getBytes())));
        }
        catch (NoSuchAlgorithmException e) {
            throw new ExpressionException("there is no hash function " + algorithm, e);
        }
    }
}
