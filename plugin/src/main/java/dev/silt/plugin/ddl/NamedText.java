package dev.silt.plugin.ddl;

import dev.silt.metadata.storage.TableStore;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

/**
 * An element of a list that stands in for a map, such as {@code key=value}. A name in backticks may hold the separator.
 */
record NamedText(String name, String text)
{
    static NamedText parse(TableStore store, String element, char separator, String form)
    {
        Matcher matcher = Pattern.compile("\\s*+(?:`((?:[^`]++|``)++)`\\s*+|([^`%1$s]++))%1$s(.*)".formatted(separator), Pattern.DOTALL).matcher(element);
        if (!matcher.matches()) {
            throw store.error(INVALID_TABLE_PROPERTY, "'%s' is not of the form '%s'".formatted(element, form));
        }
        return new NamedText(matcher.group(1) == null ? matcher.group(2).strip() : matcher.group(1).replace("``", "`"), matcher.group(3));
    }

    String format(String separator)
    {
        return (name.contains(separator.strip()) || name.contains("`") ? "`" + name.replace("`", "``") + "`" : name) + separator + text;
    }
}
