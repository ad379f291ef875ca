"""Reading and writing the files that users have. Every format meets in `Document`."""

from vnner.formats.options import ReadOptions, Role, WriteOptions
from vnner.formats.reading import Reading, read
from vnner.formats.writing import write

__all__ = ["ReadOptions", "Reading", "Role", "WriteOptions", "read", "write"]
