package dev.silt.testing.server;

import io.delta.kernel.Operation;
import io.delta.kernel.Table;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import io.trino.plugin.tpch.TpchPlugin;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.QueryRunner;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Files;
import java.nio.file.Path;

import static io.trino.testing.TestingSession.testSessionBuilder;
import static org.assertj.core.api.Assertions.assertThat;

/** Trino and Delta Kernel want different versions of Parquet, Jackson and Hadoop; the cross-engine tests need both in one JVM. */
final class TestClassPath
{
    @Test
    void testKernelWritesAndReadsParquet(@TempDir Path folder)
            throws Exception
    {
        Engine engine = DefaultEngine.create(new Configuration());
        StructType schema = new StructType().add("key", LongType.LONG);
        Table table = Table.forPath(engine, folder.toString());
        table.createTransactionBuilder(engine, "test", Operation.CREATE_TABLE)
                .withSchema(engine, schema)
                .build(engine)
                .commit(engine, CloseableIterable.emptyIterable());
        table.checkpoint(engine, 0);
        Files.writeString(folder.resolve("_delta_log/00000000000000000000.json"), "only the checkpoint is readable");
        Files.deleteIfExists(folder.resolve("_delta_log/00000000000000000000.crc"));

        assertThat(Table.forPath(engine, folder.toString()).getLatestSnapshot(engine).getSchema()).isEqualTo(schema);
    }

    @Test
    void testTrinoAnswers()
            throws Exception
    {
        try (QueryRunner runner = DistributedQueryRunner.builder(testSessionBuilder().build()).setWorkerCount(0).build()) {
            runner.installPlugin(new TpchPlugin());
            runner.createCatalog("tpch", "tpch");
            assertThat(runner.execute("SELECT count(*) FROM tpch.tiny.nation").getOnlyValue()).isEqualTo(25L);
        }
    }
}
