package dev.silt.testing.write;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import dev.silt.merge.file.FileNames;
import dev.silt.testing.TestingSilt;
import io.trino.Session;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;

abstract class OptimizeTest
        extends WriteTest
{
    static final String REWRITTEN = "rewritten_data_files_count";
    static final String ADDED = "added_data_files_count";

    private static final Supplier<String> SMALL_MEMORY_CATALOG = Suppliers.memoize(() -> {
        TestingSilt.shared().createCatalog("small_memory", ImmutableMap.of("delta.max-memory-per-writer", "1MB"));
        return "small_memory";
    });

    /**
     * @param form what follows the word optimize
     */
    Map<String, Long> optimize(String table, String form)
    {
        return optimize(silt.runner().getDefaultSession(), table, form);
    }

    Map<String, Long> optimize(Session session, String table, String form)
    {
        return execute(session, "ALTER TABLE %s EXECUTE optimize %s", table, form).getMaterializedRows().stream()
                .collect(toImmutableMap(row -> (String) row.getField(0), row -> (Long) row.getField(1)));
    }

    /**
     * A session in which only half a megabyte can be sorted in memory.
     */
    Session smallMemory(String targetFileSize)
    {
        String catalog = SMALL_MEMORY_CATALOG.get();
        return Session.builder(silt.runner().getDefaultSession()).setCatalog(catalog).setCatalogSessionProperty(catalog, "target_max_file_size", targetFileSize).build();
    }

    void assertHealthy(String table, String form)
    {
        assertHealthy(silt.runner().getDefaultSession(), table, form);
    }

    void assertHealthy(Session session, String table, String form)
    {
        List<String> requests = requests(folder(table), () -> assertThat(optimize(session, table, form).values()).isNotEmpty().containsOnly(0L));
        assertThat(requests).allMatch(request -> request.contains("_delta_log") && !request.startsWith("WRITE"));
    }

    long fileCount(String table)
    {
        return (long) scalar("SELECT count(DISTINCT \"$path\") FROM " + table);
    }

    /**
     * The data files in the folder, live or not.
     */
    Set<Path> storedFiles(String table)
    {
        try (Stream<Path> files = Files.walk(folder(table))) {
            return files.filter(file -> FileNames.isDataFile(file.getFileName().toString())).collect(toImmutableSet());
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
