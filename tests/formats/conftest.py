import io

import pytest

from vnner.formats import ReadOptions, Role, WriteOptions, read, write


class Files:
    """Reads what a test gives as the content of a file."""

    def __init__(self, folder):
        self.folder = folder

    def save(self, content, name="data.txt"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, content, name="data.txt", role=Role.GOLD, **options):
        return list(read([self.save(content, name)], role, ReadOptions(**options)))

    def labelled(self, content, name="data.txt", role=Role.GOLD, **options):
        """Each record's text, and the text and type of its entities."""
        return [
            (document.text, [(entity.text, entity.label) for entity in document.entities])
            for document in self.read(content, name, role, **options)
        ]

    @staticmethod
    def written(documents, to=None, **options):
        out = io.StringIO()
        write(documents, out, to, WriteOptions(keep_labels="predicted" in options, **options))
        return out.getvalue()


# For the whole module, as hypothesis runs many examples in one test.
@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return Files(tmp_path_factory.mktemp("files"))
