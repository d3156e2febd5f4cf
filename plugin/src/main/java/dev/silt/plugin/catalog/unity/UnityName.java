package dev.silt.plugin.catalog.unity;

import com.google.common.base.CharMatcher;
import io.trino.spi.TrinoException;

import java.net.URLEncoder;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A table's name in the letter case that Unity Catalog has for it.
 */
record UnityName(String catalog, String schema, String table)
{
    private static final int MAX_LENGTH = 255;
    private static final CharMatcher FORBIDDEN = CharMatcher.anyOf("./ ").or(CharMatcher.javaIsoControl());

    /**
     * Any other name would change the meaning of a request's path.
     */
    static boolean isLegal(String name)
    {
        return !name.isEmpty() && name.length() <= MAX_LENGTH && FORBIDDEN.matchesNoneOf(name);
    }

    static String checkLegal(String name)
    {
        if (!isLegal(name)) {
            throw new TrinoException(NOT_SUPPORTED, "Unity Catalog cannot hold the name '%s': a name has at most %s characters, and no period, space, slash or control character"
                    .formatted(name, MAX_LENGTH));
        }
        return name;
    }

    static String escape(String text)
    {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    String classicPath()
    {
        return "/tables/" + escape(toString());
    }

    String deltaSchemaPath()
    {
        return "/delta/v1/catalogs/%s/schemas/%s".formatted(escape(catalog), escape(schema));
    }

    String deltaPath()
    {
        return deltaSchemaPath() + "/tables/" + escape(table);
    }

    @Override
    public String toString()
    {
        return String.join(".", catalog, schema, table);
    }
}
