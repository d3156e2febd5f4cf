package dev.silt.testing.manual;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.testing.TestingSilt;
import io.airlift.configuration.Config;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;
import io.trino.plugin.hive.parquet.ParquetWriterConfig;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The manual names all that a user can set or call, and its links lead somewhere.
 */
final class TestManualNames
{
    private final Page configuration = Page.named("docs/configuration.md");

    @Test
    void catalogProperties()
            throws IOException, ClassNotFoundException
    {
        List<String> properties = configClasses().stream()
                .flatMap(type -> Arrays.stream(type.getMethods()))
                .filter(method -> method.isAnnotationPresent(Config.class))
                .map(method -> method.getAnnotation(Config.class).value())
                .toList();
        assertThat(configuration.names()).containsAll(properties);
        // Only the tables of properties that have an effect have more than two columns
        assertThat(configuration.inProse(Pattern.compile("(?m)^\\| `((?:delta|parquet)\\.[^`]+)` \\|.*\\|.*\\|"))).isNotEmpty().isSubsetOf(properties);
    }

    @Test
    void sessionProperties()
    {
        assertThat(configuration.names()).containsAll(names(connector().getSessionProperties()));
    }

    @Test
    void propertiesOfStatements()
    {
        assertThat(Page.named("docs/sql.md").names())
                .containsAll(names(connector().getTableProperties()))
                .containsAll(names(connector().getColumnProperties()))
                .containsAll(names(connector().getSchemaProperties()));
        assertThat(Page.named("docs/statistics.md").names()).containsAll(names(connector().getAnalyzeProperties()));
    }

    @Test
    void procedures()
    {
        Stream<String> calls = connector().getProcedures().stream().map(Procedure::getName);
        Stream<String> commands = connector().getTableProcedures().stream().map(TableProcedureMetadata::getName);
        List<String> words = Splitter.onPattern("\\W+").splitToList(String.join(" ", Page.named("docs/sql.md").names()));
        assertThat(words).containsAll(Stream.concat(calls, commands).map(name -> name.toLowerCase(ENGLISH)).toList());
    }

    @Test
    void tableFeatures()
    {
        String page = Page.named("docs/features.md").text();
        for (TableFeature feature : TableFeature.values()) {
            assertThat(page).contains("| `%s` | yes | %s |".formatted(feature.featureName(), feature.support() == TableFeature.Support.WRITE ? "yes" : "no"));
        }
    }

    @Test
    void linksResolve()
            throws IOException
    {
        for (Page page : Page.all()) {
            for (String link : page.links().stream().filter(link -> !link.contains("://")).toList()) {
                List<String> parts = Splitter.on('#').splitToList(link);
                Page target = parts.getFirst().isEmpty() ? page : new Page(page.file().resolveSibling(parts.getFirst()));
                assertThat(target.file()).as("%s in %s", link, page).exists();
                if (parts.size() > 1) {
                    assertThat(target.anchors()).as("%s in %s", link, page).contains(parts.getLast());
                }
            }
        }
    }

    @Test
    void theReadmeListsEveryPage()
            throws IOException
    {
        assertThat(Page.named("README.md").links()).containsAll(Page.all().stream().map(Page::toString).filter(name -> name.startsWith("docs/")).toList());
    }

    // Found in the sources, since a running catalog has only the classes of its own kind
    private static List<Class<?>> configClasses()
            throws IOException, ClassNotFoundException
    {
        Path sources = Page.ROOT.resolve("plugin/src/main/java");
        List<Class<?>> classes = new ArrayList<>(List.of(ParquetReaderConfig.class, ParquetWriterConfig.class));
        try (Stream<Path> files = Files.walk(sources)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (Files.readString(file).contains("@Config(")) {
                    classes.add(Class.forName(Joiner.on('.').join(sources.relativize(file)).replaceFirst("\\.java$", "")));
                }
            }
        }
        return classes;
    }

    private static Connector connector()
    {
        return TestingSilt.shared().runner().getCoordinator().getConnector("delta");
    }

    private static List<String> names(List<PropertyMetadata<?>> properties)
    {
        return properties.stream().map(PropertyMetadata::getName).toList();
    }
}
