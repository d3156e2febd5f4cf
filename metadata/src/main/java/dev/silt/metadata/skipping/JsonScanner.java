package dev.silt.metadata.skipping;

import com.google.common.primitives.Longs;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.error.MalformedException;
import io.airlift.slice.Slice;
import jakarta.annotation.Nullable;

import java.util.Arrays;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Steps through JSON in place. Statistics are mostly skipped, which this does several times faster than a parser that makes tokens.
 * It checks structure only as far as it must to find its way.
 */
final class JsonScanner
{
    private static final int MAX_SAFE_DIGITS = 18;

    private byte[] bytes = new byte[0];
    private int position;
    private int limit;

    // The last name or scalar, without its quotes
    private int start;
    private int end;
    private boolean quoted;
    private boolean escaped;

    void reset(Slice json)
    {
        bytes = json.byteArray();
        position = json.byteArrayOffset();
        limit = position + json.length();
    }

    /**
     * Enters the next value if it is an object.
     */
    boolean enterObject()
    {
        boolean isObject = peek() == '{';
        position += isObject ? 1 : 0;
        return isObject;
    }

    /**
     * Reads the next name of the current object, or leaves the object and returns false.
     */
    boolean nextName()
    {
        if (peek() == '}') {
            position++;
            return false;
        }
        position += peek() == ',' ? 1 : 0;
        if (peek() != '"') {
            throw malformed();
        }
        scanString();
        if (peek() != ':') {
            throw malformed();
        }
        position++;
        return true;
    }

    /**
     * Passes the next value, and tells whether it is a scalar, whose text is then available.
     */
    boolean nextValue()
    {
        byte first = peek();
        if (first == '"') {
            scanString();
            return true;
        }
        if (first != '{' && first != '[') {
            scanLiteral();
            return true;
        }
        int depth = 0;
        do {
            byte next = peek();
            if (next == '"') {
                scanString();
                continue;
            }
            position++;
            if (next == '{' || next == '[') {
                depth++;
            }
            else if (next == '}' || next == ']') {
                depth--;
            }
        }
        while (depth > 0);
        return false;
    }

    boolean atEnd()
    {
        while (position < limit && bytes[position] >= 0 && bytes[position] <= ' ') {
            position++;
        }
        return position == limit;
    }

    boolean isQuoted()
    {
        return quoted;
    }

    /**
     * Whether the last name or scalar is spelled with exactly these bytes.
     */
    boolean is(byte[] spelling)
    {
        return end - start == spelling.length && Arrays.equals(bytes, start, end, spelling, 0, spelling.length);
    }

    byte[] spelling()
    {
        return Arrays.copyOfRange(bytes, start, end);
    }

    String text()
    {
        String raw = new String(bytes, start, end - start, UTF_8);
        return escaped ? ActionJson.parse("a string", '"' + raw + '"').textValue() : raw;
    }

    /**
     * Null unless the last scalar is a whole number that fits.
     */
    @Nullable
    Long wholeNumber()
    {
        if (quoted) {
            return null;
        }
        // Most are short and positive, and need no string
        long value = 0;
        int next = start;
        while (next < end && next - start < MAX_SAFE_DIGITS && bytes[next] >= '0' && bytes[next] <= '9') {
            value = value * 10 + (bytes[next++] - '0');
        }
        return next == end && end > start ? Long.valueOf(value) : Longs.tryParse(new String(bytes, start, end - start, ISO_8859_1));
    }

    private byte peek()
    {
        for (; position < limit; position++) {
            if (bytes[position] > ' ' || bytes[position] < 0) {
                return bytes[position];
            }
        }
        throw malformed();
    }

    private void scanString()
    {
        quoted = true;
        escaped = false;
        start = position + 1;
        for (int i = start; i < limit; i++) {
            if (bytes[i] == '"') {
                end = i;
                position = i + 1;
                return;
            }
            if (bytes[i] == '\\') {
                escaped = true;
                i++;
            }
        }
        throw malformed();
    }

    private void scanLiteral()
    {
        quoted = false;
        escaped = false;
        start = position;
        int i = start;
        while (i < limit && bytes[i] > ' ' && bytes[i] != ',' && bytes[i] != '}') {
            i++;
        }
        if (i == start) {
            throw malformed();
        }
        end = i;
        position = i;
    }

    private static MalformedException malformed()
    {
        return new MalformedException("statistics are not valid JSON");
    }
}
