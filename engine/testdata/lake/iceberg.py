"""iceberg.py FOLDER: Iceberg tables as the pyiceberg package writes them. All are moved once they are written."""

from collections.abc import Callable
from datetime import time
from pathlib import Path
from typing import Any
from unittest.mock import patch
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
from common import FOLDER, case, rows
from pyiceberg import transforms
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io import OutputFile
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat, ManifestContent, ManifestWriterV2
from pyiceberg.partitioning import PartitionSpec
from pyiceberg.table import Table
from pyiceberg.transforms import Transform
from pyiceberg.typedef import Record
from pyiceberg.types import DecimalType, DoubleType, IcebergType, LongType, StringType

WAREHOUSE = FOLDER / "warehouse"
catalog = SqlCatalog("tests", uri="sqlite:///:memory:", warehouse=f"file://{WAREHOUSE}")
catalog.create_namespace("n")


def transform_in_python(self: Transform[Any, Any], source: IcebergType) -> Callable[[pa.Array], pa.Array]:
    """To write, pyiceberg wants its Rust transforms, which conda-forge lacks. These are its Python ones."""
    one = self.transform(source)
    kind = schema_to_pyarrow(source) if isinstance(self, transforms.TruncateTransform) else pa.int32()
    return lambda values: pa.array([one(value) for value in values.to_pylist()], kind)


for name in ("Bucket", "Truncate", "Year", "Month", "Day", "Hour"):
    getattr(transforms, f"{name}Transform").pyarrow_transform = transform_in_python


def create(name: str, data: pa.Table, properties: dict[str, str] | None = None) -> Table:
    return catalog.create_table(f"n.{name}", data.schema, properties=properties or {})


def read_back(name: str, table: Table, version: str = "", snapshot: int | None = None) -> None:
    case(name, f"moved/{table.name()[-1]}{version}", table.scan(snapshot_id=snapshot).to_arrow())


def history(name: str, properties: dict[str, str]) -> None:
    table = create(name, rows(0, 1), properties)
    for first in range(0, 18, 6):
        table.append(rows(first, 6))
    before = table.metadata.current_snapshot_id
    assert before is not None
    read_back(f"{name}_file", table, f"/metadata/{Path(table.metadata_location).name}")
    table.manage_snapshots().create_tag(before, "audit").commit()
    table.delete("id < 8")
    with table.update_schema() as change:
        change.rename_column("word", "term").rename_column("point.x", "y").rename_column("path.element.x", "z")
        change.update_column("small", LongType()).update_column("ratio", DoubleType())
        change.update_column("price", DecimalType(20, 2)).delete_column("flag").move_first("day")
    with table.update_schema() as change:  # Old names come back, for other columns.
        change.add_column("word", LongType()).add_column("flag", StringType()).add_column(("point", "x"), StringType())
    table.append(pa.Table.from_pylist([{"id": 99, "word": 7, "flag": "new"}], table.schema().as_arrow()))
    read_back(f"skips_{name}" if name == "v2" else name, table)
    read_back(f"{name}_snapshot", table, f"@{before}", before)
    read_back(f"{name}_tag", table, "@audit", before)


def partitioned() -> None:
    """Each spec follows the one before. There are no bounds, so that only partition values can skip a file."""
    data = rows(0, 96).drop_columns(["point", "path", "tags", "score"])
    table = create("partitioned", data, {"write.metadata.metrics.default": "none"})
    specs = [["word", "flag"], ["day", "price"], ["at", "raw"], ["local", "small", "exact"]]
    for i, columns in enumerate(specs):
        with table.update_spec() as change:
            for field in table.spec().fields:
                change.remove_field(field.name)
            for column in columns:
                change.add_identity(column)
        table.append(data.slice(6 * i, 6))
    read_back("skips_partitioned", table)


def hidden() -> None:
    data = rows(0, 14)
    for column, written in {
        "id": ["bucket[4]", "truncate[5]"],
        "small": ["bucket[3]", "truncate[2]"],
        "price": ["bucket[3]", "truncate[50]"],
        "word": ["bucket[3]", "truncate[4]"],
        "day": ["bucket[3]", "year", "month", "day"],
        "at": ["bucket[3]", "year", "month", "day", "hour"],
    }.items():
        for transform in written:
            name = f"hidden_{column}_{transform.split('[')[0]}"
            some = data.select([column])
            table = create(name, some, {"write.metadata.metrics.default": "none"})
            table.update_spec().add_field(column, transform, "part").commit()
            table.append(some)
            case(f"skips_{name}", f"moved/{name}", some)


def other_types() -> None:
    data = pa.table({
        "key": pa.array([UUID(int=i << 126).bytes for i in range(4)], pa.uuid()),
        "clock": pa.array([time(i, 30) for i in range(4)], pa.time64("us")),
        "code": pa.array([bytes([i * 80] * 3) for i in range(4)], pa.binary(3)),
    })
    table = create("other_types", data)
    case("no_snapshot", f"moved/other_types/metadata/{Path(table.metadata_location).name}", data.slice(0, 0))
    for i in range(4):
        table.append(data.slice(i, 1))
    case("skips_other_types", "moved/other_types", data)


def added_files() -> None:
    """Files that were written without field ids are found through the name mapping."""
    table = create("added", rows(0, 1))
    path = WAREHOUSE / "n/added/plain.parquet"
    pq.write_table(rows(4, 6), path)  # None is NULL, since pyiceberg reads a NULL list as an empty one.
    table.add_files([f"file://{path}"])
    table.update_schema().rename_column("word", "term").rename_column("point.x", "y").commit()
    read_back("added", table)


class DeleteManifestWriter(ManifestWriterV2):
    def content(self) -> ManifestContent:
        return ManifestContent.DELETES

    @property
    def _meta(self) -> dict[str, str]:
        return {**super()._meta, "content": "deletes"}


def append_deletes(table: Table, path: Path, deletes: pa.Table) -> None:
    """pyiceberg writes no delete files, but its writer of manifests can list one."""
    pq.write_table(deletes, path)
    file = DataFile.from_args(
        content=DataFileContent.POSITION_DELETES,
        file_path=f"file://{path}", file_format=FileFormat.PARQUET, partition=Record(),
        record_count=len(deletes), file_size_in_bytes=path.stat().st_size,
    )

    def write_manifest(spec: PartitionSpec, output_file: OutputFile, snapshot_id: int, **_: object) -> ManifestWriterV2:
        return DeleteManifestWriter(spec, table.schema(), output_file, snapshot_id, "deflate")

    with (
        patch("pyiceberg.table.update.snapshot.write_manifest", write_manifest),
        table.transaction() as transaction,
        transaction.update_snapshot().fast_append() as append,
    ):
        append.append_data_file(file)


def position_deletes() -> None:
    table = create("positions", rows(0, 1).select(["id"]))
    for first in (0, 5):
        table.append(rows(first, 5).select(["id"]))
    paths = sorted(task.file.file_path for task in table.scan().plan_files())
    ids = {"file_path": (pa.string(), 2147483546), "pos": (pa.int64(), 2147483545)}
    schema = pa.schema(pa.field(name, kind, False, {"PARQUET:field_id": str(i)}) for name, (kind, i) in ids.items())
    deletes = pa.table([[paths[0], paths[0], paths[1]], [0, 3, 4]], schema)
    append_deletes(table, WAREHOUSE / "n/positions/deletes.parquet", deletes)
    assert len(table.scan().to_arrow()) == 7
    read_back("positions", table)


history("v1", {"format-version": "1", "write.avro.compression-codec": "zstd"})
history("v2", {"format-version": "2"})
partitioned()
hidden()
other_types()
added_files()
position_deletes()
(WAREHOUSE / "n").rename(FOLDER / "moved")
