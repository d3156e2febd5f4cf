import org.apache.hadoop.hive.metastore.HiveMetaStore;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;

/**
 * Apache Hive's metastore on 127.0.0.1, on a Derby database in memory. It runs from source, on the metastore's class path.
 * The arguments are the port, the warehouse's URL and the file of Derby's schema.
 */
public final class MetastoreMain
{
    private static final String DATABASE = "jdbc:derby:memory:metastore;create=true";

    private MetastoreMain() {}

    public static void main(String[] arguments)
            throws Throwable
    {
        try (Connection connection = DriverManager.getConnection(DATABASE); Statement statement = connection.createStatement()) {
            for (String sql : Files.readString(Path.of(arguments[2])).replaceAll("(?m)--.*$", "").strip().split(";")) {
                statement.execute(sql);
            }
        }
        System.setProperty("javax.jdo.option.ConnectionURL", DATABASE);
        System.setProperty("metastore.thrift.bind.host", "127.0.0.1");
        System.setProperty("metastore.warehouse.dir", arguments[1]);
        // The defaults name classes of Hive's query engine, which the standalone metastore lacks
        System.setProperty("metastore.expression.proxy", "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy");
        System.setProperty("metastore.task.threads.always", "org.apache.hadoop.hive.metastore.events.EventCleanerTask");
        HiveMetaStore.main(new String[] {"-p", arguments[0]});
    }
}
