"""One Parquet row whose list repeats a huge value is refused before it is written out."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scotoma import InputError, load
from scotoma.datasets.formats import decompression_limit

PREFIXED = {"use_dictionary": False, "column_encoding": {"extra.list.element": "DELTA_BYTE_ARRAY"}}


def write(values, **options):
    table = pa.table({"question": ["What?"], "extra": pa.ListArray.from_arrays([0, len(values)], values)})
    pq.write_table(table, "a.parquet", **options)
    return "a.parquet"


@pytest.mark.parametrize("store_schema", [True, False])
@pytest.mark.parametrize("in_object", [True, False])
def test_a_list_of_20_gb_is_refused(store_schema, in_object):
    values = pa.DictionaryArray.from_arrays(pa.array([0] * 20_000, pa.int32()), ["x" * 2**20])
    values = pa.StructArray.from_arrays([values], ["text"]) if in_object else values
    with pytest.raises(InputError, match="over the limit of 512 MB"):
        load(write(values, store_schema=store_schema, write_statistics=False))


def test_so_is_one_whose_values_share_a_huge_prefix(monkeypatch):
    monkeypatch.setattr(decompression_limit, "MAX_EXPANDED_BYTES", 2**26)
    with pytest.raises(InputError, match="over the limit of 64 MB"):
        load(write(pa.array(["x" * 2**20] * 80), compression="zstd", **PREFIXED))


@pytest.mark.parametrize("options", [{}, PREFIXED])
def test_a_long_list_of_short_values_is_read(options):
    values = [f"{number * 7919:x}" for number in range(20_000)]
    assert load(write(pa.array(values), **options))[0].metadata["extra"] == values
