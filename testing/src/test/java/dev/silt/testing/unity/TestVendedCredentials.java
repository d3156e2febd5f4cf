package dev.silt.testing.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.multibindings.OptionalBinder;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.SiltConnector;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.catalog.StoreOpener;
import dev.silt.plugin.table.TableStores;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.S3Server;
import dev.silt.testing.stores.Cluster;
import io.trino.Session;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.Node;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.testing.QueryRunner;
import io.trino.testing.TestingConnectorSession;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import software.amazon.awssdk.core.sync.RequestBody;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;

import static io.trino.filesystem.s3.S3FileSystemConstants.EXTRA_CREDENTIALS_ACCESS_KEY_PROPERTY;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.UUID.randomUUID;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Tables on S3 through the real server, with a worker that does all scans and writes. Trino's own S3 key is wrong, and each request
 * is held to the expiry and the policy of the key that signs it.
 */
@TestInstance(Lifecycle.PER_CLASS)
final class TestVendedCredentials
{
    private static final Predicate<Http.Call> VENDING = call -> call.path().contains("credentials");

    private final UnityServer unity = UnityServer.shared();
    private final UnityProxy proxy = new UnityProxy();
    private final S3Server s3 = S3Server.shared();
    private final TokenService tokens = new TokenService();
    private final String bucket = "s3://" + randomUUID();
    private final List<Use> uses = new CopyOnWriteArrayList<>();
    private volatile boolean slow;
    private QueryRunner runner;

    private record Use(boolean onWorker, String key, ObservedFileSystem.Request request) {}

    @BeforeAll
    void start()
            throws Exception
    {
        s3.client().createBucket(request -> request.bucket(bucket.substring("s3://".length())));
        unity.call("POST", "/credentials", "{'name':'s3','purpose':'STORAGE','s3_compatible_access_key':"
                + "{'access_key_id':'unity','secret_access_key':'%s','sts_endpoint':'%s','role_arn':'arn:aws:iam::123456789012:role/tables'}}", S3Server.secretKey("unity"), tokens.url());
        unity.call("POST", "/external-locations", "{'name':'s3','url':'%s/lake','credential_name':'s3','endpoint':'%s','path_style_access':true}", bucket, s3.endpoint());
        runner = Cluster.start(new Guard(), 1);
        runner.createCatalog("delta", "silt", properties(ImmutableMap.of("s3.aws-secret-key", "wrong", "parquet.max-merge-distance", "0B")));
        runner.execute("CREATE SCHEMA test WITH (location = '%s/lake/managed')".formatted(bucket));
    }

    @AfterAll
    void stop()
    {
        runner.close();
        proxy.close();
    }

    @Test
    void eachTableHasKeysOfItsOwn()
    {
        uses.clear();
        runner.execute("CREATE TABLE one AS SELECT * FROM (VALUES 1, 2) t (x)");
        runner.execute("CREATE TABLE two WITH (location = '%s/lake/two') AS SELECT x + 1 x FROM one".formatted(bucket));
        runner.execute("MERGE INTO one USING two ON one.x = two.x WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (two.x)");
        runner.execute("INSERT INTO two TABLE one");
        awaitUpkeep();
        assertThat(uses.stream().collect(groupingBy(Use::key, mapping(use -> use.request().path().startsWith("lake/two"), toSet()))).values()).allMatch(tables -> tables.size() == 1);
        assertThat(unity.load("test", "one").path("commits")).isEmpty();

        uses.clear();
        assertThat(proxy.during(() -> assertThat(runner.execute("TABLE one UNION ALL TABLE two").getOnlyColumn()).containsExactlyInAnyOrder(1, 3, 2, 3, 1, 3)))
                .filteredOn(VENDING).hasSizeLessThanOrEqualTo(4);
        assertThat(uses).isNotEmpty().noneMatch(use -> tokens.key(use.key()).allows("s3:PutObject", inBucket(use.request())));
        assertThat(runner.execute("SELECT count(x) FROM TABLE(system.read_table('%s/lake/two', 0))".formatted(bucket)).getOnlyValue()).isEqualTo(2L);
    }

    @Test
    void aQueryOutlastsItsKeys()
    {
        Session small = Session.builder(runner.getDefaultSession())
                .setCatalogSessionProperty("delta", "parquet_writer_row_group_max_row_count", "1000")
                .setCatalogSessionProperty("delta", "parquet_small_file_threshold", "0B")
                .build();
        runner.execute(small, "CREATE TABLE source AS SELECT x, cast(uuid() AS varchar) padding FROM UNNEST(sequence(1, 10000)) t (x)");
        awaitUpkeep();
        uses.clear();
        Instant start = tokens.instant();
        slow = true;
        try {
            runner.execute(small, "CREATE TABLE copy AS SELECT x FROM source");
        }
        finally {
            slow = false;
        }
        assertThat(Duration.between(start, tokens.instant())).isGreaterThan(TokenService.LIFETIME.multipliedBy(3));
        assertThat(uses.stream().filter(use -> use.onWorker() && use.request().kind() == ObservedFileSystem.Kind.READ).map(Use::key).distinct()).hasSizeGreaterThan(3);
        assertThat(runner.execute("SELECT sum(x) FROM copy").getOnlyValue()).isEqualTo(50_005_000L);
    }

    @Test
    void openStreamsOutlastTheirKeys()
            throws IOException
    {
        runner.execute("CREATE TABLE streams (x int)");
        awaitUpkeep();
        ConnectorSession session = TestingConnectorSession.SESSION;
        TableStore store = instance(TableStores.class).open(session, instance(DeltaCatalog.class).findTable(session, new SchemaTableName("test", "streams")).orElseThrow());
        Location file = store.root().child("notes");
        try (OutputStream output = store.fileSystem().newOutputFile(file).create()) {
            output.write("abc".getBytes(UTF_8));
            tokens.advance(TokenService.LIFETIME);
            output.write('d');
        }
        StringBuilder text = new StringBuilder();
        try (InputStream input = store.fileSystem().newInputFile(file).newStream()) {
            for (int next = input.read(); next >= 0; next = input.read()) {
                text.append((char) next);
                tokens.advance(TokenService.LIFETIME);
            }
        }
        assertThat(text).hasToString("abcd");
    }

    @Test
    void anOutageIsBorneWhileTheKeysLastAndARefusalIsNot()
    {
        runner.execute("CREATE TABLE outage AS SELECT 1 x");
        awaitUpkeep();
        tokens.advance(TokenService.LIFETIME);
        runner.execute("TABLE outage");

        tokens.advance(Duration.ofMinutes(50));
        assertThat(proxy.during(VENDING, _ -> new Http.Answer(503, ""), () -> assertThat(runner.execute("TABLE outage").getOnlyValue()).isEqualTo(1))).anyMatch(VENDING);
        tokens.advance(Duration.ofMinutes(6));
        proxy.during(VENDING, _ -> new Http.Answer(403, ""), () -> assertTrinoExceptionThrownBy(() -> runner.execute("TABLE outage")).hasErrorCode(PERMISSION_DENIED));
        tokens.advance(Duration.ofMinutes(6));
        proxy.during(VENDING, _ -> new Http.Answer(503, ""), () ->
                assertTrinoExceptionThrownBy(() -> runner.execute("TABLE outage")).hasMessageContaining("cannot get credentials to read table test.outage"));
    }

    @Test
    void aRefusalToWriteIsNoUnknownOutcome()
    {
        runner.execute("CREATE TABLE locked (x int) WITH (location = '%s/lake/locked')".formatted(bucket));
        awaitUpkeep();
        proxy.during(call -> call.body().contains("READ_WRITE"), _ -> new Http.Answer(403, ""), () ->
                assertTrinoExceptionThrownBy(() -> runner.execute("ALTER TABLE locked ADD COLUMN y int")).hasErrorCode(PERMISSION_DENIED));
    }

    @Test
    void aLogCannotReachAnotherTablesFiles()
    {
        runner.execute("CREATE TABLE private WITH (location = '%s/lake/public-not') AS SELECT 1 x".formatted(bucket));
        runner.execute("CREATE TABLE public (x int) WITH (location = '%s/lake/public')".formatted(bucket));
        List<Object> file = runner.execute("SELECT \"$path\", \"$file_size\" FROM private").getMaterializedRows().getFirst().getFields();
        s3.client().putObject(
                request -> request.bucket(bucket.substring("s3://".length())).key("lake/public/_delta_log/%s.json".formatted(LogFile.prefix(1))),
                RequestBody.fromString("{\"add\":{\"path\":\"%s\",\"size\":%s,\"partitionValues\":{},\"modificationTime\":0,\"dataChange\":true}}\n".formatted(file.get(0), file.get(1))));
        assertTrinoExceptionThrownBy(() -> runner.execute("TABLE public")).hasErrorCode(PERMISSION_DENIED).hasMessageContaining("do not cover");

        runner.createCatalog("own", "silt", properties(ImmutableMap.of("delta.unity-catalog.vended-credentials-enabled", "false")));
        assertThat(proxy.during(() -> assertThat(runner.execute("TABLE own.test.public").getOnlyValue()).isEqualTo(1))).noneMatch(VENDING);
    }

    @Test
    void noSecretIsShown()
    {
        List<String> shown = new CopyOnWriteArrayList<>();
        Handler handler = new StreamHandler()
        {
            @Override
            public synchronized void publish(LogRecord entry)
            {
                shown.add(new SimpleFormatter().format(entry));
            }
        };
        Logger.getLogger("").addHandler(handler);
        try {
            for (String sql : ImmutableList.of("CREATE TABLE shown AS SELECT 1 x", "UPDATE shown SET x = 2", "EXPLAIN ANALYZE VERBOSE TABLE shown", "SHOW CREATE TABLE shown")) {
                QueryRunner.MaterializedResultWithPlan result = runner.executeWithPlan(runner.getDefaultSession(), sql);
                shown.add(result.result().toString());
                JsonNode query = new Http.Call("GET", "/v1/query/" + result.queryId(), ImmutableMap.of("X-Trino-User", "user"), "").sendTo(runner.getCoordinator().getBaseUrl().toString()).json();
                assertThat(query.toString()).doesNotContain(TokenService.KEY_PREFIX);
                // With dynamic catalogs, as here, the engine itself sends each catalog's properties along with a plan
                query.findParents("activeCatalogs").forEach(fragment -> ((ObjectNode) fragment).remove("activeCatalogs"));
                shown.add(query.toString());
            }
            shown.add(instance(DeltaCatalog.class).findTable(TestingConnectorSession.SESSION, new SchemaTableName("test", "shown")).orElseThrow().toString());
            awaitUpkeep();
            // An answer that is cut short, one with no session token, and keys that S3 refuses
            for (UnaryOperator<String> damage : ImmutableList.<UnaryOperator<String>>of(
                    body -> body.substring(0, body.length() - 3), body -> body.replace("s3.session-token", "other"), body -> body.replace("-secret\"", "-secret-wrong\""))) {
                tokens.advance(TokenService.LIFETIME);
                proxy.during(VENDING, call -> new Http.Answer(200, damage.apply(proxy.pass(call).body())), () ->
                        shown.add(Throwables.getStackTraceAsString(Assertions.catchThrowable(() -> runner.execute("TABLE shown")))));
            }
        }
        finally {
            Logger.getLogger("").removeHandler(handler);
        }
        assertThat(String.join("\n", shown)).contains("CATALOG_MANAGED", "not JSON", "no temporary credentials", "cannot list").doesNotContain(TokenService.KEY_PREFIX, unity.adminToken());
    }

    private Map<String, String> properties(Map<String, String> overrides)
    {
        return ImmutableMap.<String, String>builder()
                .putAll(unity.catalogProperties(proxy.url()))
                .putAll(s3.catalogProperties())
                .put("delta.register-table-procedure.enabled", "true")
                .putAll(overrides)
                .buildKeepingLast();
    }

    private <T> T instance(Class<T> type)
    {
        return ((SiltConnector) runner.getCoordinator().getConnector("delta")).injector().getInstance(type);
    }

    private void awaitUpkeep()
    {
        instance(CheckpointScheduler.class).awaitAll();
    }

    private String inBucket(ObservedFileSystem.Request request)
    {
        return bucket.substring("s3://".length()) + "/" + request.path();
    }

    private final class Guard
            extends AbstractModule
    {
        @Override
        protected void configure()
        {
            OptionalBinder.newOptionalBinder(binder(), InstantSource.class).setBinding().toInstance(tokens);
        }

        @Provides
        @Singleton
        TableStores stores(TrinoFileSystemFactory fileSystems, StoreOpener opener, Node node)
        {
            return new TableStores(identity -> Optional.ofNullable(identity.getExtraCredentials().get(EXTRA_CREDENTIALS_ACCESS_KEY_PROPERTY))
                    .<TrinoFileSystem>map(key -> new ObservedFileSystem(fileSystems.create(identity), new KeyCheck(!node.isCoordinator(), key)))
                    .orElseGet(() -> fileSystems.create(identity)), opener);
        }
    }

    private final class KeyCheck
            implements ObservedFileSystem.Listener
    {
        private final boolean onWorker;
        private final String key;

        KeyCheck(boolean onWorker, String key)
        {
            this.onWorker = onWorker;
            this.key = key;
        }

        @Override
        public void before(ObservedFileSystem.Request request)
                throws IOException
        {
            uses.add(new Use(onWorker, key, request));
            String action = switch (request.kind()) {
                case LIST, READ -> "s3:GetObject";
                case WRITE -> "s3:PutObject";
                case DELETE -> "s3:DeleteObject";
            };
            if (!tokens.instant().isBefore(tokens.key(key).expiry()) || !tokens.key(key).allows(action, inBucket(request))) {
                throw new IOException("The key has expired or does not allow " + request);
            }
        }

        @Override
        public void after(ObservedFileSystem.Request request)
                throws IOException
        {
            before(request);
        }

        @Override
        public void during(ObservedFileSystem.Request request)
                throws IOException
        {
            before(request);
            if (slow && onWorker && request.kind() == ObservedFileSystem.Kind.READ) {
                tokens.advance(Duration.ofMinutes(40));
            }
        }
    }
}
