package dev.silt.testing.security;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.inject.Key;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.testing.S3Server;
import dev.silt.testing.SqlTest;
import io.airlift.log.Logging;
import io.trino.execution.QueryInfo;
import io.trino.spi.QueryId;
import io.trino.testing.QueryFailedException;
import io.trino.testing.QueryRunner;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestCredentials
        extends SqlTest
{
    private static final String SECRET = S3Server.secretKey(S3Server.ACCESS_KEY);
    private static final String WRONG_SECRET = "not-the-right-one";

    private final StringBuffer seen = new StringBuffer();

    @Test
    void noKeyIsInAPlanAQuerysRecordALogOrAnError()
            throws IOException
    {
        Map<String, String> properties = new HashMap<>(S3Server.shared().catalogProperties());
        properties.put("delta.warehouse", S3Server.newLocation());
        Handler handler = new Handler()
        {
            @Override
            public void publish(LogRecord record)
            {
                seen.append(new SimpleFormatter().format(record));
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        Logger.getLogger("").addHandler(handler);
        // The start of a catalog logs its properties
        Logging.initialize().setLevel("io.trino.bootstrap", io.airlift.log.Level.INFO);
        try {
            silt.createCatalog("keyed", properties);
            properties.put("s3.aws-secret-key", WRONG_SECRET);
            silt.createCatalog("keyed_wrongly", properties);
            execute("CREATE SCHEMA keyed.s");
            for (String sql : ImmutableList.of(
                    "CREATE TABLE keyed.s.t WITH (change_data_feed_enabled = true) AS SELECT 1 id, 2 amount",
                    "UPDATE keyed.s.t SET amount = 3 WHERE id = 1",
                    "ANALYZE keyed.s.t",
                    "EXPLAIN ANALYZE VERBOSE INSERT INTO keyed.s.t TABLE keyed.s.t",
                    "EXPLAIN (FORMAT JSON) TABLE keyed.s.t",
                    "SHOW CREATE TABLE keyed.s.t",
                    "SELECT * FROM TABLE(keyed.system.table_changes('s', 't'))",
                    "SELECT * FROM keyed.s.\"t$properties\", keyed.s.\"t$actions\"",
                    "ALTER TABLE keyed.s.t EXECUTE verify",
                    "TABLE keyed_wrongly.s.t",
                    "CALL keyed.system.register_table('s', 'u', 's3://no-such-bucket/t')")) {
                record(sql);
            }
            silt.instance("keyed", CheckpointScheduler.class).awaitAll();
        }
        finally {
            Logging.initialize().clearLevel("io.trino.bootstrap");
            Logger.getLogger("").removeHandler(handler);
        }
        assertThat(seen.toString()).contains("s3.aws-secret-key", "\"queryStats\"", "Status Code: 403").doesNotContain(SECRET, WRONG_SECRET);
    }

    @Test
    void aLocationWithAPasswordIsRefusedWithoutRepeatingIt()
    {
        for (String location : ImmutableList.of(
                "s3://key:%s@bucket/t", "s3://key:%s/x@bucket/t", "s3://key:%s@bucket", "key:%s@bucket/t", "abfs://c@a.invalid/t?sig=%s", "s3://bucket/t?X-Amz-Signature=%s")) {
            for (String sql : ImmutableList.of("CALL system.register_table('test', 'u', '%s')", "CREATE TABLE u (id bigint) WITH (location = '%s')", "CREATE SCHEMA u WITH (location = '%s')")) {
                assertThatThrownBy(() -> execute(sql, location.formatted(SECRET)), "%s %s", sql, location)
                        .satisfies(failure -> assertThat(Throwables.getStackTraceAsString(failure.getCause())).doesNotContain(SECRET));
            }
        }
    }

    private void record(String sql)
            throws IOException
    {
        QueryId query;
        try {
            QueryRunner.MaterializedResultWithPlan result = silt.runner().executeWithPlan(silt.runner().getDefaultSession(), sql);
            seen.append(result.result().getMaterializedRows());
            query = result.queryId();
        }
        catch (QueryFailedException e) {
            assertThat(sql).as(e.getMessage()).containsAnyOf("wrongly", "no-such");
            seen.append(Throwables.getStackTraceAsString(e));
            query = e.getQueryId();
        }
        QueryInfo info = silt.runner().getCoordinator().getDispatchManager().getFullQueryInfo(query).orElseThrow();
        JsonNode json = ActionJson.MAPPER.readTree(silt.runner().getCoordinator().getInstance(Key.get(JsonMapper.class)).writeValueAsString(info));
        // With dynamic catalogs, as here, the engine itself sends each catalog's properties along with a plan
        json.findParents("activeCatalogs").forEach(fragment -> ((ObjectNode) fragment).remove("activeCatalogs"));
        seen.append(json);
    }
}
