"""Reads files, folders and archives as one stream of documents."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from vnner.document import Document
from vnner.errors import DataError, Place, UsageError
from vnner.files import STANDARD_INPUT, File, among, regular_status
from vnner.formats.containers import Member, Paths, members_of
from vnner.formats.detection import hint
from vnner.formats.findings import Findings
from vnner.formats.labels import with_labels, without_labels
from vnner.formats.opening import open_sources
from vnner.formats.options import FIELD_OPTIONS, ReadOptions, Role
from vnner.formats.progress import Progress, in_parts
from vnner.formats.registry import READERS, reader_named
from vnner.formats.source import Source
from vnner.formats.unlabelled import without_copies, without_unreached
from vnner.formats.unpacking import readable

# Only some formats use these options.
_FORMAT_OPTIONS = ("encoding", *FIELD_OPTIONS, "paragraphs", "whole", "strict")
# In these formats, a record that nobody has reached looks the same as one without entities.
_EXPORTS = ("json", "csv", "brat")
_GIVE_LABELS = "Give an annotated file, such as `Huế B-LOC` on each line or a doccano export."


def read(
    paths: Paths, role: Role | str = Role.GOLD, options: ReadOptions | None = None
) -> Iterator[Document]:
    """Yields the documents of files, one at a time.

    Args:
        paths: Files, folders or archives in any format, or `-` for standard input.
        role: Which of their labels become the documents' entities: "gold", "predicted", or
            with "input" none.
        options: How to read the files.
    """
    return iter(Reading(paths, Role(role), options))


class Reading:
    """Iterates once over the documents of some paths. A last error names all unreadable files.

    Args:
        paths: Files, folders or archives in any format, or `-` for standard input.
        role: Which of their labels become the documents' entities.
        options: How to read the files. An option that none of them uses is refused.
        findings: What receives the faults and notes.
        allow_unused: The options that are meant for other files too, or True for all.
        keep_going: Whether to yield the files after an unreadable one. The caller must then call
            `findings.raise_unreadable` once it has written its output.
        drop_copies: Whether to leave out empty copies of labelled texts even within one file.
        output: Where the caller writes. A file that the shell has just made for it is no input.
        progress: Is called with the share of the files' bytes that has been read.
    """

    def __init__(
        self,
        paths: Paths,
        role: Role,
        options: ReadOptions | None = None,
        findings: Findings | None = None,
        *,
        allow_unused: bool | Collection[str] = (),
        keep_going: bool = False,
        drop_copies: bool = False,
        output: File | None = None,
        progress: Progress | None = None,
    ) -> None:
        options = options or ReadOptions()
        self.options = replace(options, format=options.format and reader_named(options.format))
        self.findings = findings or Findings()
        self.members = members_of(paths, role is not Role.INPUT, self.findings)
        status = regular_status(output) if output and hasattr(output, "write") else None
        if output and status and not status.st_size:
            own = among(output, self.files)
            self.members = [each for each in self.members if each.path not in own] or self.members
        # The names of the layers that labels were taken from.
        self.layers_taken: set[str] = set()
        # Whether a record's own labels will be in the output. The others are counted.
        self.carries_labels: Callable[[Document], bool] = lambda _: True
        self._role, self._progress = role, progress
        self._keep_going, self._drop_copies = keep_going, drop_copies
        self._allowed = _FORMAT_OPTIONS if allow_unused is True else allow_unused or ()
        self._unused = [n for n in options.given(*_FORMAT_OPTIONS) if n not in self._allowed]
        self._exports: set[str] = set()
        self._source: Source | None = None
        self._has_predicted_pass = False

    @property
    def files(self) -> list[str]:
        """Lists every file that the paths stand for. An output must not replace one."""
        halves = (half for member in self.members for half in (member, member.labels) if half)
        return list(dict.fromkeys(half.path for half in halves))

    @property
    def has_several_files(self) -> bool:
        return len(self.members) > 1

    def is_idle(self) -> bool:
        """Says whether the sender of a pipe may be waiting for the results so far."""
        return self._source is not None and self._source.drained

    def again(self, role: Role, options: ReadOptions) -> "Reading":
        """Returns another pass over the same files. Call it before this pass has begun."""
        for index, member in enumerate(self.members):
            if member.path == STANDARD_INPUT or not regular_status(member.path):
                with readable(member.name), member.open() as pipe:
                    self.members[index] = member._replace(content=pipe.read())
        self._has_predicted_pass |= role is Role.PREDICTED
        reading = Reading((), role, options, allow_unused=True)
        reading.members = self.members
        return reading

    def check_options(self) -> None:
        """Refuses an unused option without reading the records."""
        for member in takewhile(lambda _: self._unused, self.members):
            with suppress(DataError):
                list(self._sources(member, None))

    def __iter__(self) -> Iterator[Document]:
        documents = self._documents()
        if self._role in (Role.GOLD, Role.AVAILABLE):
            is_empty, choice = self._may_be_unreached, self.options.unlabelled
            if self.has_several_files or self._drop_copies:
                documents = without_copies(documents, is_empty, self.findings)
            if choice != "keep":
                documents = without_unreached(documents, is_empty, choice == "drop", self.findings)
        yield from _using_labels(documents, self.options) if "labels" in self._unused else documents
        self.findings.summarise()

    def _may_be_unreached(self, document: Document) -> bool:
        """Says whether a record has no entities, and nothing shows that a person has seen it."""
        if document.entities or document.tokens is not None or document.place is None:
            return False
        is_answered = document.record is not None and "labelling" in document.record.fields
        return document.place.file in self._exports and not is_answered

    def _documents(self) -> Iterator[Document]:
        yield from self.documents_of(self.members)
        if not self._keep_going or len(self.findings.unreadable) == len(self.members):
            self.findings.raise_unreadable()
        if self._progress:
            self._progress(1.0)

    def documents_of(self, members: Sequence[Member]) -> Iterator[Document]:
        """Yields the documents of some files, and leaves their errors in `findings`."""
        sizes = [member.size() if self._progress else 0 for member in members]
        for member, progress in zip(members, in_parts(self._progress, sizes), strict=True):
            with self.findings.skipping_unreadable():
                for source in self._sources(member, progress):
                    self._source, documents = source, self._read(source, member)
                    if self._keep_going or not self.findings.unreadable:
                        yield from documents
                    else:  # The run has failed, and this file is read only to find its errors.
                        all(documents)

    def _sources(self, member: Member, progress: Progress | None) -> Iterator[Source]:
        options, shares = self.options, "text_field" in self._allowed
        is_last = bool(self.members) and member is self.members[-1]
        for source in open_sources(member, options, self.findings, progress, self._role, shares):
            used = [*READERS[source.format].options, *source.options.given("encoding")]
            self._unused = [name for name in self._unused if name not in used]
            if source.sample.strip() or READERS[source.format].binary:
                if options.columns and "columns" not in used:
                    raise source.error(
                        f"column {options.columns[0]} is needed for each token, and {source.format}"
                        " has none. Give CoNLL-U, JSON tokens, or columns with `--from conll`."
                    )
                if self._unused and is_last and not self.findings.unreadable:
                    option = f"--{self._unused[0].replace('_', '-')}"
                    cause = f"{option} has no use here, as this is read as {source.format}"
                    raise UsageError(f"{cause}. Leave it out, or give --from.", Place(source.name))
            yield source

    def _read(self, source: Source, member: Member) -> Iterator[Document]:
        reader = READERS[source.format]
        if source.format in _EXPORTS:
            self._exports.add(source.name)
        if reader.has_labels and self._role is Role.INPUT:
            yield from without_labels(reader.read(source), source, self.carries_labels)
        elif reader.has_labels:
            yield from with_labels(reader.read(source), source, self._has_predicted_pass)
        elif member.unpaired and self._role is not Role.INPUT:
            self.findings.leave_out("this text has no file of labels beside it", Place(source.name))
            return
        else:
            yield from _plain_text(reader.read(source), source)
        self.layers_taken.update(source.layers_taken)
        self.findings.found(source.name, source.description())


def _plain_text(documents: Iterator[Document], source: Source) -> Iterator[Document]:
    """Passes on the documents of a file without labels, unless the caller needs labels."""
    cause, role = "this is read as plain text, with no labels.", source.role
    if role is Role.INPUT or (source.options.unlabelled == "keep" and role is not Role.PREDICTED):
        if (advice := hint(source, is_refused=False)) or role is not Role.INPUT:
            source.note(cause + advice)
    elif any(document.text.strip() for document in documents):
        advice = hint(source, is_refused=True) or f" {_GIVE_LABELS}"
        raise source.error(f"{cause}{advice} If it holds no entities, give `--unlabelled keep`.")
    return documents


def _using_labels(documents: Iterator[Document], options: ReadOptions) -> Iterator[Document]:
    """Refuses a --labels that names no type of any entity, and so cannot have been used."""
    types: set[str] = set()
    for document in documents:
        types.update(entity.label for entity in document.entities)
        yield document
    if types and not any(label.endswith(tuple(types)) for label in options.labels):
        raise UsageError("--labels has no use here, as the tags are not numbers. Leave it out.")
