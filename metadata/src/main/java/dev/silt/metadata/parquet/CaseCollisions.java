package dev.silt.metadata.parquet;

import com.google.common.collect.ImmutableList;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

import static java.util.Locale.ENGLISH;

/**
 * Trino's reader folds names to lower case, but a shredded variant may have keys that differ in case alone.
 */
final class CaseCollisions
{
    private final Iterator<SchemaElement> elements;
    private final List<List<String>> leafPaths = new ArrayList<>();
    private boolean renamed;

    private CaseCollisions(FileMetaData footer)
    {
        elements = footer.getSchema().iterator();
    }

    /**
     * Renames such fields in the footer, and tells whether there were any.
     */
    static boolean separate(FileMetaData footer)
    {
        CaseCollisions collisions = new CaseCollisions(footer);
        collisions.visitChildren(collisions.elements.next(), ImmutableList.of());
        if (collisions.renamed) {
            for (RowGroup rowGroup : footer.getRow_groups()) {
                for (int i = 0; i < rowGroup.getColumnsSize(); i++) {
                    rowGroup.getColumns().get(i).getMeta_data().setPath_in_schema(collisions.leafPaths.get(i));
                }
            }
        }
        return collisions.renamed;
    }

    private void visitChildren(SchemaElement group, List<String> path)
    {
        Set<String> names = new HashSet<>();
        for (int i = 0; i < group.getNum_children(); i++) {
            SchemaElement child = elements.next();
            while (!names.add(child.getName().toLowerCase(ENGLISH))) {
                child.setName(child.getName() + "#" + i);
                renamed = true;
            }
            List<String> childPath = ImmutableList.<String>builder().addAll(path).add(child.getName()).build();
            if (child.isSetType()) {
                leafPaths.add(childPath);
            }
            else {
                visitChildren(child, childPath);
            }
        }
    }
}
