package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A JDBC connection to a local server. */
public final class Client
        implements AutoCloseable
{
    private final Connection connection;

    /** Values are text, with NULL for null. A statement that changes something has one row, its update count. */
    public record Result(List<String> columns, List<List<String>> rows)
    {
        public String onlyValue()
        {
            return Iterables.getOnlyElement(Iterables.getOnlyElement(rows));
        }
    }

    Client(int port, String path)
            throws SQLException
    {
        connection = DriverManager.getConnection("jdbc:trino://127.0.0.1:%s/%s?timezone=UTC".formatted(port, path), "silt", null);
    }

    public Result execute(String sql)
            throws SQLException
    {
        try (Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                return read(statement.getResultSet());
            }
            return new Result(ImmutableList.of("rows"), ImmutableList.of(ImmutableList.of(String.valueOf(statement.getLargeUpdateCount()))));
        }
    }

    private static Result read(ResultSet resultSet)
            throws SQLException
    {
        List<String> columns = new ArrayList<>();
        for (int column = 1; column <= resultSet.getMetaData().getColumnCount(); column++) {
            columns.add(resultSet.getMetaData().getColumnLabel(column));
        }
        ImmutableList.Builder<List<String>> rows = ImmutableList.builder();
        while (resultSet.next()) {
            ImmutableList.Builder<String> row = ImmutableList.builder();
            for (int column = 1; column <= columns.size(); column++) {
                row.add(Objects.requireNonNullElse(resultSet.getString(column), "NULL"));
            }
            rows.add(row.build());
        }
        return new Result(ImmutableList.copyOf(columns), rows.build());
    }

    @Override
    public void close()
            throws SQLException
    {
        connection.close();
    }
}
