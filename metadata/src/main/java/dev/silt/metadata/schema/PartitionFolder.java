package dev.silt.metadata.schema;

import com.google.common.base.Utf8;

import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A folder that is named as Hive names those of partitions: {@code name=value}.
 *
 * @param value empty for null
 */
public record PartitionFolder(String name, Optional<String> value)
{
    public static final String NULL = "__HIVE_DEFAULT_PARTITION__";
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

    public static Optional<PartitionFolder> parse(String folder)
    {
        int equals = folder.indexOf('=');
        if (equals <= 0) {
            return Optional.empty();
        }
        Optional<String> value = Optional.of(folder.substring(equals + 1)).filter(text -> !text.isEmpty() && !text.equals(NULL));
        return Optional.of(new PartitionFolder(unescape(folder.substring(0, equals)), value.map(PartitionFolder::unescape)));
    }

    // Hive escapes single characters and Arrow the bytes of UTF-8. Both leave any other percent sign alone.
    private static String unescape(String text)
    {
        return ESCAPES.matcher(text).replaceAll(match -> {
            byte[] bytes = HexFormat.of().parseHex(match.group().replace("%", ""));
            return Matcher.quoteReplacement(new String(bytes, Utf8.isWellFormed(bytes) ? UTF_8 : ISO_8859_1));
        });
    }
}
