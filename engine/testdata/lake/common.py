"""What the scripts beside this one share. Each writes tables into the folder that it is given.

A case is a source, with the rows that its writer reads back from it. Those go into NAME.parquet, and cases.txt has a
line "NAME SOURCE" for each. If NAME begins with "skips_", the log must rule out files, and only the right ones.
"""

import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

FOLDER = Path(sys.argv[1]).resolve()


def case(name: str, source: str, expected: pa.Table) -> None:
    pq.write_table(expected, FOLDER / f"{name}.parquet", store_schema=False)
    with (FOLDER / "cases.txt").open("a") as cases:
        print(name, source, file=cases)


def rows(first: int, count: int) -> pa.Table:
    """Rows of every type. They have values that statistics and partition values easily get wrong."""
    ids = range(first, first + count)

    def column(values: list[object], kind: pa.DataType) -> pa.Array:
        return pa.array([None if i % 7 == 3 else value for i, value in zip(ids, values)], kind)

    start = datetime(1969, 12, 30, 23, 59, 59, 999_999)
    moments = [start + timedelta(hours=11 * i, microseconds=i % 3 * 499) for i in ids]
    words = ["a b", "x=1/y%20", "ü:+#?", "k" * 80 + "😀", "k" * 31 + "😀😀"]
    point = pa.struct([("x", pa.int32()), ("label", pa.string())])
    return pa.table({
        "id": pa.array(ids, pa.int64()),
        "small": column([i // 4 - 3 for i in ids], pa.int32()),
        "ratio": column([i / 10 for i in ids], pa.float32()),
        "score": column([float("nan") if i % 11 == 5 else i / 3 for i in ids], pa.float64()),
        "price": column([Decimal(i // 3 * 64 - 200) / 100 for i in ids], pa.decimal128(9, 2)),
        "exact": column([1 + Decimal(i) / 10**20 for i in ids], pa.decimal128(30, 20)),
        "flag": column([i % 2 == 0 for i in ids], pa.bool_()),
        "word": column([words[i // 2 % 5] for i in ids], pa.string()),
        "raw": column([bytes([97 + i % 3, 98]) for i in ids], pa.binary()),
        "day": column([date(1969, 11, 15) + timedelta(days=i // 2 * 20) for i in ids], pa.date32()),
        "at": column([moment.replace(tzinfo=UTC) for moment in moments], pa.timestamp("us", "UTC")),
        "local": column(list(moments), pa.timestamp("us")),
        "point": column([{"x": i, "label": f"p{i}"} for i in ids], point),
        "path": column([[{"x": j, "label": None} for j in range(i % 3)] for i in ids], pa.list_(point)),
        "tags": column([[("k", {"x": i, "label": "v"})] for i in ids], pa.map_(pa.string(), point)),
    })
