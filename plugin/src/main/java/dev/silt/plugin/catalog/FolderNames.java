package dev.silt.plugin.catalog;

import com.google.common.base.Utf8;
import dev.silt.metadata.log.LogFile;
import io.trino.spi.TrinoException;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

/**
 * Schema and table names as folder names. Whatever a name holds, it stays one folder inside its parent.
 */
final class FolderNames
{
    /**
     * The folder, in each schema, of what the folders alone cannot say.
     */
    static final String CATALOG_FOLDER = "_silt";

    private static final int MAX_BYTES = 200;
    private static final Pattern UNSAFE = Pattern.compile("[/\\\\%\\p{Cntrl}]|^[. ]|[. ]$|^_(?=silt$|delta_log$)");
    private static final Pattern ESCAPE = Pattern.compile("%([0-7][0-9A-F])");

    private FolderNames() {}

    static String toFolder(String name)
    {
        return UNSAFE.matcher(name).replaceAll(match -> "%%%02X".formatted((int) match.group().charAt(0)));
    }

    /**
     * Trino's names are in lower case; folders that other programs made need not be.
     */
    static String toName(String folder)
    {
        return ESCAPE.matcher(folder).replaceAll(match -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(match.group(1), 16)))).toLowerCase(ENGLISH);
    }

    static boolean isVisible(String folder)
    {
        return !folder.startsWith(".") && !folder.equals(CATALOG_FOLDER) && !folder.equals(LogFile.FOLDER);
    }

    static boolean fits(String name)
    {
        return Utf8.encodedLength(toFolder(name)) <= MAX_BYTES;
    }

    static void checkFits(String name)
    {
        if (!fits(name)) {
            throw new TrinoException(NOT_SUPPORTED, "A name may take at most %s bytes as a folder: %s".formatted(MAX_BYTES, name));
        }
    }
}
