"""Reading and writing the files that users have. Every format meets in `Document`."""

from vnner.formats.options import ReadOptions, Role
from vnner.formats.reading import read

__all__ = ["ReadOptions", "Role", "read"]
