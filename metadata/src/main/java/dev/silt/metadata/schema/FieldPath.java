package dev.silt.metadata.schema;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.metadata.error.MalformedException;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;

/**
 * The names that lead to a column or a nested field. They match without regard to letter case.
 * An array's element is {@code element}, and a map has {@code key} and {@code value}.
 */
public record FieldPath(List<String> names)
{
    public static final FieldPath ROOT = new FieldPath(ImmutableList.of());

    private static final Pattern PLAIN = Pattern.compile("[a-zA-Z_]\\w*");
    private static final Pattern PART = Pattern.compile("\\s*+(?:`((?:[^`]++|``)++)`|([^`.,]++))\\s*+([.,]|\\z)");

    public FieldPath
    {
        names = ImmutableList.copyOf(names);
    }

    public static FieldPath of(String... names)
    {
        return new FieldPath(ImmutableList.copyOf(names));
    }

    /**
     * Reads Spark's spelling of a list, such as {@code id, address.`zip code`}.
     */
    public static List<FieldPath> parseList(String text)
    {
        ImmutableList.Builder<FieldPath> paths = ImmutableList.builder();
        List<String> names = new ArrayList<>();
        Matcher part = PART.matcher(text);
        for (boolean more = !text.isBlank(); more; part.region(part.end(), text.length())) {
            if (!part.lookingAt()) {
                throw new MalformedException("'%s' is not a list of column names".formatted(text));
            }
            names.add(part.group(1) == null ? part.group(2).strip() : part.group(1).replace("``", "`"));
            if (!part.group(3).equals(".")) {
                paths.add(new FieldPath(names));
                names.clear();
            }
            more = !part.group(3).isEmpty();
        }
        return paths.build();
    }

    public String last()
    {
        return names.getLast();
    }

    public FieldPath parent()
    {
        return new FieldPath(names.subList(0, names.size() - 1));
    }

    public FieldPath child(String name)
    {
        return resolve(ImmutableList.of(name));
    }

    public FieldPath resolve(List<String> below)
    {
        return new FieldPath(ImmutableList.copyOf(Iterables.concat(names, below)));
    }

    public boolean startsWith(FieldPath prefix)
    {
        return names.size() >= prefix.names.size() && IntStream.range(0, prefix.names.size()).allMatch(i -> names.get(i).equalsIgnoreCase(prefix.names.get(i)));
    }

    /**
     * The fields that the names stand for, from the top down.
     */
    public Optional<List<Field>> fieldsIn(Field root)
    {
        List<Field> fields = new ArrayList<>();
        Field current = root;
        for (String name : names) {
            int index = current.indexOf(name);
            if (index < 0) {
                return Optional.empty();
            }
            current = current.children().get(index);
            fields.add(current);
        }
        return Optional.of(fields);
    }

    public Field replaceIn(Field root, Field replacement)
    {
        if (names.isEmpty()) {
            return replacement;
        }
        List<Field> children = new ArrayList<>(root.children());
        int index = root.indexOf(names.getFirst());
        children.set(index, new FieldPath(names.subList(1, names.size())).replaceIn(children.get(index), replacement));
        return root.withChildren(children);
    }

    @Override
    public String toString()
    {
        return names.stream().map(name -> PLAIN.matcher(name).matches() ? name : "`" + name.replace("`", "``") + "`").collect(joining("."));
    }
}
