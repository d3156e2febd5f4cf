package dev.silt.metadata.deletion;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import dev.silt.metadata.error.MalformedException;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * ZeroMQ's Base85, which turns each four bytes into five characters.
 */
final class Z85
{
    private static final String ALPHABET = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    private static final int DIGITS = 5;
    // Rust writers fill a short last group from the left with this digit, which no full group can start with
    private static final CharMatcher PADDING = CharMatcher.is('#');

    private Z85() {}

    static String encode(byte[] bytes)
    {
        ByteBuffer input = ByteBuffer.wrap(bytes);
        char[] text = new char[bytes.length / Integer.BYTES * DIGITS];
        for (int start = 0; start < text.length; start += DIGITS) {
            long value = Integer.toUnsignedLong(input.getInt());
            for (int i = DIGITS - 1; i >= 0; i--) {
                text[start + i] = ALPHABET.charAt((int) (value % ALPHABET.length()));
                value /= ALPHABET.length();
            }
        }
        return new String(text);
    }

    static byte[] decode(String text)
    {
        if (text.length() % DIGITS != 0 || !CharMatcher.anyOf(ALPHABET).matchesAllOf(text)) {
            throw invalid();
        }
        ByteBuffer output = ByteBuffer.allocate(text.length() / DIGITS * Integer.BYTES);
        for (int start = 0; start < text.length(); start += DIGITS) {
            String group = text.substring(start, start + DIGITS);
            String digits = start + DIGITS == text.length() ? PADDING.trimLeadingFrom(group) : group;
            int length = digits.length() - 1;
            long value = 0;
            for (int i = 0; i < digits.length(); i++) {
                value = value * ALPHABET.length() + ALPHABET.indexOf(digits.charAt(i));
            }
            if (length < 1 || value >> (length * Byte.SIZE) != 0) {
                throw invalid();
            }
            output.put(Ints.toByteArray((int) value), Integer.BYTES - length, length);
        }
        return Arrays.copyOf(output.array(), output.position());
    }

    private static MalformedException invalid()
    {
        return new MalformedException("its deletion vector is not valid Z85");
    }
}
