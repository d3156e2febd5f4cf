package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;

import static java.util.stream.Collectors.joining;

@Command(name = "silt demo", description = "Starts a server on a new warehouse, runs a short story on it, and on a terminal opens the Trino CLI.")
public final class DemoCommand
        implements Callable<Integer>
{
    private static final List<Step> STORY = ImmutableList.of(
            new Step("A schema is a folder of the warehouse", "CREATE SCHEMA demo"),
            new Step("Create a Delta table from TPC-H", """
                    CREATE TABLE orders AS
                    SELECT orderkey, orderstatus, totalprice, orderdate FROM tpch.tiny.orders"""),
            new Step("MERGE changes into it: fulfil the first orders, and add those that are new", """
                    MERGE INTO orders
                    USING (SELECT * FROM UNNEST(sequence(1, 100))) AS changes (orderkey)
                    ON orders.orderkey = changes.orderkey
                    WHEN MATCHED THEN UPDATE SET orderstatus = 'F'
                    WHEN NOT MATCHED THEN INSERT VALUES (changes.orderkey, 'N', 100, DATE '1998-08-03')"""),
            new Step("DELETE writes a deletion vector, and rewrites no data file", "DELETE FROM orders WHERE orderstatus = 'P'"),
            new Step("Query it", "SELECT orderstatus, count(*) AS orders FROM orders GROUP BY 1 ORDER BY 1"),
            new Step("The previous version still has the deleted rows", "SELECT orderstatus, count(*) AS orders FROM orders FOR VERSION AS OF 1 GROUP BY 1 ORDER BY 1"));

    @Option(names = {"-h", "--help"}, usageHelp = true, description = "Show this help")
    boolean help;

    private record Step(String caption, String sql) {}

    public static void main(String[] arguments)
    {
        Commands.runAndExit(new CommandLine(new DemoCommand()), arguments);
    }

    @Override
    public Integer call()
            throws IOException, InterruptedException, SQLException
    {
        Checkout checkout = Checkout.current();
        Path folder = Folders.recreate(checkout.state("demo"));
        System.out.println("Starting Trino, with its log and its warehouse in " + folder);
        try (LocalServer server = LocalServer.builder(checkout.distribution(), checkout.etc(), folder).start(); Client client = server.connect("delta", "demo")) {
            for (Step step : STORY) {
                System.out.printf("%n-- %s%n%s;%n", step.caption(), step.sql());
                print(client.execute(step.sql()));
            }
            if (!isOnTerminal()) {
                return 0;
            }
            System.out.printf("%nYour turn, on %s. Type quit to stop the server.%n", server.uri());
            return SqlCommand.runCli(server.port(), ImmutableList.of("--catalog", "delta", "--schema", "demo"));
        }
    }

    // JDK 25 went back to having no console unless both input and output are a terminal
    @SuppressWarnings("SystemConsoleNull")
    private static boolean isOnTerminal()
    {
        return System.console() != null;
    }

    private static void print(Client.Result result)
    {
        if (result.columns().equals(ImmutableList.of("rows"))) {
            System.out.println(result.onlyValue().equals("0") ? "done" : result.onlyValue() + " rows");
            return;
        }
        for (List<String> row : Iterables.concat(ImmutableList.of(result.columns()), result.rows())) {
            System.out.println(row.stream().map("%12s"::formatted).collect(joining(" |")));
        }
    }
}
