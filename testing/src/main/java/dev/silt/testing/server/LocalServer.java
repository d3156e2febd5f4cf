package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.MoreFiles;
import com.google.common.io.Resources;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A real Trino server on this machine: a coordinator and any number of workers, each in a process of its own. */
public final class LocalServer
        implements Closeable
{
    private final int port;
    private final List<ChildProcess> nodes = new ArrayList<>();

    private LocalServer(int port)
    {
        this.port = port;
    }

    /** The nodes run in {@code folder}, which gets their logs, their plugins and, by default, the warehouse. */
    public static Builder builder(Distribution distribution, Path etc, Path folder)
    {
        return new Builder(distribution, etc.toAbsolutePath(), folder.toAbsolutePath());
    }

    public int port()
    {
        return port;
    }

    public URI uri()
    {
        return uri(port);
    }

    static URI uri(int port)
    {
        return URI.create("http://127.0.0.1:" + port);
    }

    public ChildProcess coordinator()
    {
        return nodes.getFirst();
    }

    public Client connect(String catalog, String schema)
            throws SQLException
    {
        return new Client(port, catalog + "/" + schema);
    }

    /** Blocks until a node has ended, and describes that. */
    CommandException awaitExit()
    {
        return (CommandException) CompletableFuture.anyOf(nodes.stream().map(ChildProcess::onExit).toArray(CompletableFuture<?>[]::new)).join();
    }

    // Trino logs that it has started before its nodes can take work. The sequence is scheduled on workers, as a table scan is.
    private boolean answersQueries()
            throws SQLException
    {
        try (Client client = connect("system", "runtime")) {
            return client.execute("SELECT node_id FROM nodes WHERE state = 'active'").rows().size() == nodes.size()
                    && client.execute("SELECT count(*) FROM TABLE(sequence(1, 1000))").onlyValue().equals("1000");
        }
    }

    @Override
    public void close()
    {
        nodes.reversed().forEach(ChildProcess::close);
    }

    public static final class Builder
    {
        private final Distribution distribution;
        private final Path etc;
        private final Path folder;
        private Path warehouse;
        private int port;
        private int workers;
        private List<String> jvmOptions = ImmutableList.of();

        private Builder(Distribution distribution, Path etc, Path folder)
        {
            this.distribution = distribution;
            this.etc = etc;
            this.folder = folder;
            this.warehouse = folder.resolve("warehouse");
        }

        /** The default, 0, takes any free port. */
        public Builder port(int port)
        {
            this.port = port;
            return this;
        }

        /** With none, the coordinator does the work. */
        public Builder workers(int workers)
        {
            this.workers = workers;
            return this;
        }

        /** Catalog files see this folder's URL in the environment variable SILT_WAREHOUSE. */
        public Builder warehouse(Path warehouse)
        {
            this.warehouse = warehouse.toAbsolutePath().normalize();
            return this;
        }

        /** These follow jvm.config, and so override it. */
        public Builder jvmOptions(List<String> jvmOptions)
        {
            this.jvmOptions = ImmutableList.copyOf(jvmOptions);
            return this;
        }

        /** Returns once the server has answered a distributed query. */
        public LocalServer start()
                throws IOException, InterruptedException
        {
            LocalServer server = new LocalServer(Ports.requireFree(port));
            List<String> java = install();
            Map<String, String> environment = ImmutableMap.of(
                    // Trino's locations are not percent-encoded
                    "SILT_WAREHOUSE", "file://" + warehouse,
                    "LC_ALL", "C.UTF-8",
                    "NO_COLOR", "true",
                    "AWS_EC2_METADATA_DISABLED", "true");
            try {
                for (int node = 0; node <= workers; node++) {
                    boolean coordinator = node == 0;
                    String name = coordinator ? "server" : "worker-" + node;
                    List<String> command = ImmutableList.<String>builder()
                            .addAll(java)
                            .add("-Dnode.id=" + name, "-Dcoordinator=" + coordinator, "-Dnode-scheduler.include-coordinator=" + (workers == 0))
                            .add("-Dhttp-server.http.port=" + (coordinator ? server.port() : Ports.free()), "-Ddiscovery.uri=" + server.uri())
                            .add(TrinoMain.class.getName(), distribution.version())
                            .build();
                    server.nodes.add(ChildProcess.start(name, folder, command, environment));
                }
                ChildProcess.awaitReady(server.nodes, server::answersQueries);
                return server;
            }
            catch (IOException | InterruptedException | RuntimeException e) {
                server.close();
                throw e;
            }
        }

        /** Lays out the folder, and returns the start of a node's command line. */
        private List<String> install()
                throws IOException
        {
            for (String file : ImmutableList.of("config.properties", "jvm.config", "node.properties")) {
                if (!Files.isRegularFile(etc.resolve(file))) {
                    throw new CommandException("%s is missing: start from a copy of Silt's etc folder".formatted(etc.resolve(file)));
                }
            }
            Files.createDirectories(warehouse);
            Files.createDirectories(folder);
            // Trino looks for catalogs, access control and the like under etc in its working directory
            Files.deleteIfExists(folder.resolve("etc"));
            Files.createSymbolicLink(folder.resolve("etc"), etc);
            distribution.installPlugins(folder.resolve("plugin"));

            ImmutableList.Builder<String> command = ImmutableList.<String>builder().add(ChildProcess.javaTool("java"), "@etc/jvm.config").addAll(jvmOptions);
            PropertiesFile.read(etc.resolve("node.properties")).forEach((key, value) -> command.add("-D" + key + "=" + value));
            return command.add("-Dconfig=etc/config.properties")
                    .add("-cp", installEntryPoint() + ":" + distribution.home().resolve("lib/*"))
                    .build();
        }

        private Path installEntryPoint()
                throws IOException
        {
            String resource = TrinoMain.class.getName().replace('.', '/') + ".class";
            Path classes = folder.resolve("entry-point");
            MoreFiles.createParentDirectories(classes.resolve(resource));
            Files.write(classes.resolve(resource), Resources.toByteArray(Resources.getResource(resource)));
            return classes;
        }
    }
}
