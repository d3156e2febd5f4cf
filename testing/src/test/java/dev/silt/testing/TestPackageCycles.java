package dev.silt.testing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.graph.Graph;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;

import static org.assertj.core.api.Assertions.assertThat;

final class TestPackageCycles
{
    private static final List<String> MODULES = ImmutableList.of("metadata", "split", "merge", "plugin", "testing");
    private static final Pattern DEPENDENCY = Pattern.compile("(dev\\.silt\\S*) +-> +(dev\\.silt\\S*)");

    @Test
    void noPackageDependsOnItself()
    {
        Graph<String> packages = dependencies(MODULES.stream().map(module -> Path.of("..", module, "target/classes")).toList());

        assertThat(MODULES).allSatisfy(module -> assertThat(packages.nodes()).anyMatch(name -> name.startsWith("dev.silt." + module)));
        assertThat(edgesInCycles(packages)).as("dependencies that form a cycle").isEmpty();
    }

    @Test
    void aCycleIsFound(@TempDir Path folder)
            throws IOException
    {
        List<String> arguments = Lists.newArrayList("-proc:none", "-d", folder.toString());
        for (Map.Entry<String, String> use : ImmutableMap.of("a", "b", "b", "c", "c", "a", "d", "a").entrySet()) {
            Path source = Files.createDirectory(folder.resolve(use.getKey())).resolve("Part.java");
            arguments.add(Files.writeString(source, "package dev.silt.%s; public class Part { dev.silt.%s.Part next; }".formatted(use.getKey(), use.getValue())).toString());
        }
        run("javac", arguments);

        assertThat(edgesInCycles(dependencies(ImmutableList.of(folder))))
                .containsExactlyInAnyOrder("dev.silt.a -> dev.silt.b", "dev.silt.b -> dev.silt.c", "dev.silt.c -> dev.silt.a");
    }

    private static List<String> edgesInCycles(Graph<String> packages)
    {
        return packages.edges().stream()
                .filter(edge -> Graphs.reachableNodes(packages, edge.target()).contains(edge.source()))
                .map(edge -> edge.source() + " -> " + edge.target())
                .toList();
    }

    private static Graph<String> dependencies(List<Path> classFolders)
    {
        List<String> arguments = Lists.newArrayList("-verbose:package");
        classFolders.forEach(folder -> arguments.add(folder.toString()));
        MutableGraph<String> packages = GraphBuilder.directed().build();
        DEPENDENCY.matcher(run("jdeps", arguments)).results().forEach(found -> packages.putEdge(found.group(1), found.group(2)));
        return packages;
    }

    private static String run(String tool, List<String> arguments)
    {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output);
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(writer, writer, arguments.toArray(String[]::new))).as("%s", output).isZero();
        return output.toString();
    }
}
