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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

import static java.util.Objects.requireNonNull;

/** A real Trino server on this machine: a coordinator and any number of workers, each in a process of its own. */
public final class LocalServer
        implements Closeable
{
    private static final String COORDINATOR = "server";

    private final int port;
    private final Map<String, Launcher> launchers = new LinkedHashMap<>();
    private final Map<String, ChildProcess> nodes = new LinkedHashMap<>();

    private interface Launcher
    {
        ChildProcess start()
                throws IOException;
    }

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
        return node(COORDINATOR);
    }

    /** By its id: server, worker-1, worker-2 and so on. */
    ChildProcess node(String name)
    {
        return requireNonNull(nodes.get(name), name);
    }

    /** Starts a node again on its port, and returns once it takes work. */
    void restart(String name)
            throws IOException, InterruptedException
    {
        node(name).close();
        nodes.put(name, launchers.get(name).start());
        awaitReady();
    }

    public Client connect(String catalog, String schema)
            throws SQLException
    {
        return new Client(port, catalog + "/" + schema);
    }

    /** Blocks until the coordinator has ended, and describes that. The cluster goes on without a worker that ends. */
    CommandException awaitExit(Consumer<CommandException> onWorkerExit)
    {
        nodes.values().stream().skip(1).forEach(worker -> {
            var _ = worker.onExit().thenAccept(onWorkerExit);
        });
        return coordinator().onExit().join();
    }

    private void awaitReady()
            throws InterruptedException
    {
        ChildProcess.awaitReady(ImmutableList.copyOf(nodes.values()), this::answersQueries);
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
        ImmutableList.copyOf(nodes.values()).reverse().forEach(ChildProcess::close);
    }

    public static final class Builder
    {
        private static final String LOCAL = "file://";

        private final Distribution distribution;
        private final Path etc;
        private final Path folder;
        private String warehouse;
        private int port;
        private int workers;
        private List<String> jvmOptions = ImmutableList.of();

        private Builder(Distribution distribution, Path etc, Path folder)
        {
            this.distribution = distribution;
            this.etc = etc;
            this.folder = folder;
            warehouse(folder.resolve("warehouse"));
        }

        /** The default, 0, takes any free port. */
        public Builder port(int port)
        {
            this.port = port;
            return this;
        }

        /** With none, the coordinator does the work. With any, the nodes share a folder for the exchanges that task retries need. */
        public Builder workers(int workers)
        {
            this.workers = workers;
            return this;
        }

        /** Catalog files see this folder's URL in the environment variable SILT_WAREHOUSE. */
        public Builder warehouse(Path warehouse)
        {
            // Trino's locations are not percent-encoded
            return warehouse(LOCAL + warehouse.toAbsolutePath().normalize());
        }

        public Builder warehouse(String url)
        {
            this.warehouse = url;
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
                    "SILT_WAREHOUSE", warehouse,
                    "LC_ALL", "C.UTF-8",
                    "NO_COLOR", "true",
                    "AWS_EC2_METADATA_DISABLED", "true");
            try {
                for (int node = 0; node <= workers; node++) {
                    boolean coordinator = node == 0;
                    String name = coordinator ? COORDINATOR : "worker-" + node;
                    List<String> command = ImmutableList.<String>builder()
                            .addAll(java)
                            .add("-Dnode.id=" + name, "-Dcoordinator=" + coordinator, "-Dnode-scheduler.include-coordinator=" + (workers == 0))
                            .add("-Dhttp-server.http.port=" + (coordinator ? server.port() : Ports.free()), "-Ddiscovery.uri=" + server.uri())
                            .add(TrinoMain.class.getName(), distribution.version())
                            .build();
                    server.launchers.put(name, () -> ChildProcess.start(name, folder, command, environment));
                    server.nodes.put(name, server.launchers.get(name).start());
                }
                server.awaitReady();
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
            if (warehouse.startsWith(LOCAL)) {
                Files.createDirectories(Path.of(warehouse.substring(LOCAL.length())));
            }
            Files.createDirectories(folder);
            // Trino looks for catalogs, access control and the like under etc in its working directory
            Files.deleteIfExists(folder.resolve("etc"));
            Files.createSymbolicLink(folder.resolve("etc"), etc);
            distribution.installPlugins(folder.resolve("plugin"));

            ImmutableList.Builder<String> command = ImmutableList.<String>builder().add(ChildProcess.javaTool("java"), "@etc/jvm.config").addAll(jvmOptions);
            PropertiesFile.read(etc.resolve("node.properties")).forEach((key, value) -> command.add("-D" + key + "=" + value));
            if (workers > 0 && !Files.exists(etc.resolve("exchange-manager.properties"))) {
                command.add("-Dexchange-manager.config-file=" + installExchange());
            }
            return command.add("-Dconfig=etc/config.properties")
                    .add("-cp", installEntryPoint() + ":" + distribution.home().resolve("lib/*"))
                    .build();
        }

        private Path installExchange()
                throws IOException
        {
            return Files.write(folder.resolve("exchange-manager.properties"), ImmutableList.of(
                    "exchange-manager.name=filesystem",
                    "exchange.base-directories=" + Folders.recreate(folder.resolve("exchange")).toUri()));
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
