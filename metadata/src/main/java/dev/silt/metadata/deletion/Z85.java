package dev.silt.metadata.deletion;

import com.google.common.base.CharMatcher;
import dev.silt.metadata.error.MalformedException;

import java.nio.ByteBuffer;

/**
 * ZeroMQ's Base85, which turns each four bytes into five characters.
 */
final class Z85
{
    private static final String ALPHABET = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    private static final int DIGITS = 5;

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
            throw new MalformedException("its deletion vector is not valid Z85");
        }
        ByteBuffer output = ByteBuffer.allocate(text.length() / DIGITS * Integer.BYTES);
        for (int start = 0; start < text.length(); start += DIGITS) {
            long value = 0;
            for (int i = 0; i < DIGITS; i++) {
                value = value * ALPHABET.length() + ALPHABET.indexOf(text.charAt(start + i));
            }
            output.putInt((int) value);
        }
        return output.array();
    }
}
