package dev.silt.metadata.storage;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestTableRoot
{
    private static final TableRoot ROOT = new TableRoot("s3://bucket/my table");

    @Test
    void hasOneSpelling()
    {
        assertThat(Stream.of("/data/é t", "/data/é t/", "file:/data/é t", "FILE:///data//é t//", "local:///data/x/../é t", "file://localhost/data/é t").map(TableRoot::new).distinct())
                .containsExactly(new TableRoot("file:///data/é t"));
        assertThat(new TableRoot("s3://bucket/").child("a")).hasToString("s3://bucket/a");
        assertThat(new TableRoot(new TableRoot("/data/t\u3000/").url())).hasToString("file:///data/t\u3000");
        assertThatThrownBy(() -> new TableRoot("data/t")).hasMessageContaining("not a URL");
    }

    @ParameterizedTest
    @CsvSource({
            "a%20b+c/d.parquet, s3://bucket/my table/a b+c/d.parquet",
            "p=50%2525/d, s3://bucket/my table/p=50%25/d",
            "t=10:30/d, s3://bucket/my table/t=10:30/d",
            "file%3A/etc/d, s3://bucket/my table/file:/etc/d",
            "s3://other/clone%20source/d, s3://other/clone source/d",
            "/elsewhere/d, s3://bucket/elsewhere/d"})
    void decodesPathsExactlyOnce(String logPath, String location)
    {
        assertThat(ROOT.resolve(logPath)).hasToString(location);
    }

    @Test
    void spellingsOfOneFileShareAKey()
    {
        assertThat(Stream.of("a b/d", "a%20b/d", "s3://bucket/my%20table/a%20b/d", "/my%20table/a%20b/d").map(ROOT::key).distinct()).containsExactly("a b/d");
        assertThat(ROOT.key(TableRoot.toLogPath("p=a%20b:é/d"))).isEqualTo("p=a%20b:é/d");
    }

    @ParameterizedTest
    @ValueSource(strings = {"file:///data/d", "FILE:/data/d", "local:///data/d", "file://localhost/data/d"})
    void objectStoreTableCannotNameALocalFile(String logPath)
    {
        assertThatThrownBy(() -> ROOT.resolve(logPath)).hasMessageContaining("may not name the local file");
        assertThat(new TableRoot("/t").resolve(logPath)).hasToString("file:///data/d");
    }
}
