"""Writes the files of indexes_test.go, with writers that can make indexes. It needs pyarrow and duckdb."""

import subprocess

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = range(3000)


def write_pages() -> None:
    """Pages are cut by size, so those of the columns end at different rows."""
    table = pa.table(
        {
            "id": pa.array(ROWS, pa.int32()),
            "wave": pa.array([n // 100 % 5 for n in ROWS], pa.int64()),
            "name": [f"name {n // 7:03}" for n in ROWS],
            "gap": [None if 400 <= n < 900 or n % 13 == 0 else float("nan") if n == 2500 else n // 10 for n in ROWS],
            "tags": [[n % 3] * (n % 4) for n in ROWS],
        }
    )
    pq.write_table(
        table, "pages.parquet", row_group_size=1500, data_page_size=256, write_batch_size=20, write_page_index=True,
        use_dictionary=["name"], compression="zstd", store_schema=False,
    )


def write_bloom() -> None:
    """Each row group has 50 values, and their ranges overlap."""
    sql = """COPY (
      SELECT CAST(k AS INTEGER) AS small, k * 10000000000 AS large, 'key ' || k AS name,
        DATE '2020-01-01' + CAST(k AS INTEGER) AS day, CAST(k / 100 AS DECIMAL(9, 2)) AS price,
        CAST(md5(CAST(k AS TEXT)) AS UUID) AS id, CAST(k AS DOUBLE) AS ratio
      FROM (SELECT n % 50 * 4 + n // 2048 AS k FROM range(3 * 2048) r(n))
    ) TO 'bloom.parquet' (ROW_GROUP_SIZE 2048, COMPRESSION zstd)"""
    subprocess.run(["duckdb", "-c", sql], check=True)


write_pages()
write_bloom()
