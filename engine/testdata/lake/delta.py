"""delta.py FOLDER: Delta tables as the deltalake package writes them."""

import pyarrow as pa
import pyarrow.compute as pc
from common import FOLDER, case, rows
from deltalake import DeltaTable, write_deltalake


def read_back(name: str, table: str, version: int | None = None) -> None:
    source = table if version is None else f"{table}@v{version}"
    case(name, source, DeltaTable(FOLDER / table, version=version).to_pyarrow_table())


def history() -> None:
    path = FOLDER / "history"
    for first in range(0, 18, 6):
        write_deltalake(path, rows(first, 6), mode="append")
    DeltaTable(path).delete("id % 5 = 0")
    DeltaTable(path).create_checkpoint()
    read_back("checkpoint", "history", 3)
    DeltaTable(path).update(predicate="id > 15", updates={"small": "small + 100"})
    write_deltalake(path, rows(30, 4).append_column("added", pa.array([1, 2, 3, 4])), mode="append", schema_mode="merge")
    DeltaTable(path).compact_logs(4, 5)
    read_back("new_column", "history", 5)
    DeltaTable(path).optimize.compact()
    read_back("optimized", "history", 6)
    write_deltalake(path, rows(40, 3).append_column("other", pa.array(["a", "b", "c"])), mode="overwrite", schema_mode="overwrite")
    read_back("overwritten", "history")
    read_back("skips_appended", "history", 2)


def partitioned() -> None:
    for columns in (["word"], ["day", "flag"], ["small", "ratio"], ["at"], ["local"], ["price"]):
        name = "by_" + "_".join(columns)
        data = rows(12, 12).select(["id", *columns])
        write_deltalake(FOLDER / name, data.slice(0, 6), partition_by=columns)
        DeltaTable(FOLDER / name).create_checkpoint()
        write_deltalake(FOLDER / name, data.slice(6), mode="append")
        case(f"skips_{name}", name, data)


def statistics_as_structs() -> None:
    path = FOLDER / "parsed"
    settings = {"delta.checkpoint.writeStatsAsJson": "false", "delta.checkpoint.writeStatsAsStruct": "true"}
    for first in range(0, 12, 6):
        write_deltalake(path, rows(first, 6), mode="append", configuration=settings)
    DeltaTable(path).create_checkpoint()
    read_back("skips_parsed", "parsed")


def emptied() -> None:
    write_deltalake(FOLDER / "emptied", rows(0, 3))
    DeltaTable(FOLDER / "emptied").delete()
    case("emptied", "emptied", rows(0, 3).filter(pc.field("id") < 0))


history()
partitioned()
statistics_as_structs()
emptied()
