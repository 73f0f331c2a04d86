import subprocess
import sys

PROGRAM = """
import sys
import pyarrow as pa
from booknlp_lite.collection.startup import spare_pandas

spare_pandas()
rows = pa.table({"n": [1, None]})
print("pandas" in sys.modules, rows.to_pandas()["n"].isna().tolist())
"""


def test_arrow_imports_pandas_only_when_it_is_needed():
    assert (
        subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).strip() == "False [False, True]"
    )
