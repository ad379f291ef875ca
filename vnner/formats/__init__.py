"""Reads and writes the file formats that users have. Every format converts to `Document`.

`reading.Reading` lists the files with `containers`. `opening` makes each a `source.Source`, and
`detection` decides its format. That format's reader in `registry` then yields the documents.
"""

from vnner.formats.containers import Paths
from vnner.formats.findings import Findings
from vnner.formats.options import ReadOptions, Role, WriteOptions
from vnner.formats.progress import Progress
from vnner.formats.reading import Reading, read
from vnner.formats.writing import Output, write

__all__ = [
    "Findings",
    "Output",
    "Paths",
    "Progress",
    "ReadOptions",
    "Reading",
    "Role",
    "WriteOptions",
    "read",
    "write",
]
