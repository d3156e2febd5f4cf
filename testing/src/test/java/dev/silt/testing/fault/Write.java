package dev.silt.testing.fault;

import com.google.common.collect.ImmutableList;

import java.util.List;

/**
 * Each kind of write, as a statement on table {@code t} of a small schema.
 */
enum Write
{
    CREATE(Start.EMPTY, "CREATE TABLE t (id integer, part integer, n integer)"),
    CREATE_AS(Start.EMPTY, "CREATE TABLE t (id, part, n) WITH (partitioned_by = ARRAY['part']) AS VALUES (1, 0, 0), (2, 1, 0)"),
    REPLACE(Start.VECTORS, "CREATE OR REPLACE TABLE t (id, part, n) AS VALUES (7, 7, 7)"),
    INSERT(Start.COPIES, "INSERT INTO t VALUES (20, 0, 0), (21, 2, 0)"),
    INSERT_WITH_UPKEEP(Start.DUE, "INSERT INTO t VALUES (20, 0, 0)"),
    DELETE(Start.VECTORS, "DELETE FROM t WHERE id = 2"),
    DELETE_FILES(Start.COPIES, "DELETE FROM t WHERE part = 1"),
    UPDATE(Start.VECTORS, "UPDATE t SET n = n + 1 WHERE id = 2"),
    UPDATE_BY_COPY(Start.COPIES, "UPDATE t SET n = n + 1 WHERE id = 2"),
    MERGE(Start.VECTORS, "MERGE INTO t USING (VALUES 2, 11, 30) s(id) ON t.id = s.id WHEN MATCHED AND t.id = 11 THEN DELETE "
            + "WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0, 0)"),
    TRUNCATE(Start.COPIES, "TRUNCATE TABLE t"),
    ADD_COLUMN(Start.COPIES, "ALTER TABLE t ADD COLUMN extra integer"),
    OPTIMIZE(Start.USED, "ALTER TABLE t EXECUTE optimize"),
    VACUUM(Start.USED, "ALTER TABLE t EXECUTE vacuum(retention => '0s')"),
    RESTORE(Start.USED, "ALTER TABLE t EXECUTE restore(version => 0)"),
    CHECKPOINT(Start.USED, "ALTER TABLE t EXECUTE checkpoint"),
    COMPACT_LOG(Start.USED, "ALTER TABLE t EXECUTE compact_log"),
    ANALYZE(Start.COPIES, "ANALYZE t"),
    CLONE(Start.SOURCE, "CALL system.clone_table('$schema', 't', '$schema', 'source')"),
    CONVERT(Start.PARQUET, "CALL system.convert_table('$schema', 't', '$root')"),
    RENAME(Start.COPIES, "ALTER TABLE t RENAME TO u"),
    DROP(Start.COPIES, "DROP TABLE t");

    enum Start
    {
        EMPTY,
        SOURCE("CREATE TABLE source (id, part, n) AS VALUES (1, 0, 0)"),
        /** Its log is then deleted. */
        PARQUET("CREATE TABLE t (id, part, n) WITH (partitioned_by = ARRAY['part']) AS VALUES (1, 0, 0), (2, 1, 0)"),
        /** Has two small files, a live vector and an obsolete one. */
        USED("CREATE TABLE t (id, part, n) WITH (extra_properties_list = ARRAY['delta.deletedFileRetentionDuration=interval 0 seconds']) AS VALUES (1, 0, 0), (2, 0, 0), (3, 0, 0)",
                "DELETE FROM t WHERE id = 1",
                "UPDATE t SET n = 1 WHERE id = 2"),
        /** Has every feature that adds a storage call to a write. */
        VECTORS("CREATE TABLE t (id, part, n) WITH (change_data_feed_enabled = true, extra_properties_list = ARRAY['delta.enableRowTracking=true', 'delta.enableInCommitTimestamps=true']) "
                        + "AS VALUES (1, 0, 0), (2, 0, 0), (3, 0, 0), (11, 1, 0)",
                "DELETE FROM t WHERE id = 1"),
        /** Has no deletion vectors, and is read from a checkpoint. */
        COPIES("CREATE TABLE t (id, part, n) WITH (partitioned_by = ARRAY['part'], checkpoint_interval = 2, deletion_vectors_enabled = false) AS VALUES (1, 0, 0), (2, 0, 0), (3, 0, 0)",
                "INSERT INTO t VALUES (11, 1, 0)",
                "DELETE FROM t WHERE id = 1"),
        /** Its next commit makes a checkpoint and cleans up the log. */
        DUE("CREATE TABLE t (id, part, n) WITH (checkpoint_interval = 2, extra_properties_list = ARRAY['delta.logRetentionDuration=interval 0 seconds']) AS VALUES (1, 0, 0), (2, 0, 0)",
                "DELETE FROM t WHERE id = 1");

        private final List<String> statements;

        Start(String... statements)
        {
            this.statements = ImmutableList.copyOf(statements);
        }

        List<String> statements()
        {
            return statements;
        }
    }

    private final Start start;
    private final String sql;

    Write(Start start, String sql)
    {
        this.start = start;
        this.sql = sql;
    }

    Start start()
    {
        return start;
    }

    String sql()
    {
        return sql;
    }
}
