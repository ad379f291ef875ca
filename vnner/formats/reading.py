"""From paths to documents."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from vnner.document import Document
from vnner.errors import DataError, Place, UsageError
from vnner.files import STANDARD_INPUT, File, among, is_empty_file, regular_status
from vnner.formats.containers import Member, Paths, members_of
from vnner.formats.detect import Detected
from vnner.formats.findings import Findings
from vnner.formats.labelling import Labelling
from vnner.formats.layers import Entry
from vnner.formats.opening import sources_of
from vnner.formats.options import OF_FIELDS, ReadOptions, Role
from vnner.formats.progress import Progress, in_parts
from vnner.formats.registry import READERS, reader_named
from vnner.formats.shared_pass import SharedPass
from vnner.formats.source import Source
from vnner.formats.unlabelled import without_copies, without_unreached
from vnner.formats.unpacking import readable

# The options that only some formats use.
_PARTICULAR = ("encoding", *OF_FIELDS, "paragraphs", "whole", "strict")


def read(
    paths: Paths, role: Role | str = Role.GOLD, options: ReadOptions | None = None
) -> Iterator[Document]:
    """The documents of files, one at a time.

    Args:
        paths: Files, folders or archives in any format, or `-` for standard input.
        role: Which of their labels become the documents' entities: "gold", "predicted", or
            with "input" none.
        options: How to read the files.
    """
    return iter(Reading(paths, Role(role), options))


class Reading:
    """One pass over some paths, for a caller that also needs to know how it is going.

    Args:
        paths: Files, folders or archives in any format, or `-` for standard input.
        role: Which of their labels become the documents' entities.
        options: How to read the files. One that none of them uses is refused.
        findings: What takes the faults and notes. By default a fault is raised.
        borrowed: The options that are meant for other files too, and so may go unused, or all.
        output: Where the caller writes. A file that the shell has just made for it is no input.
        carries_labels: Whether a record's unread labels come out with it. Others are counted.
        progress: Is told the share of the files' bytes that has been read.
    """

    def __init__(
        self,
        paths: Paths,
        role: Role,
        options: ReadOptions | None = None,
        findings: Findings | None = None,
        *,
        borrowed: bool | Collection[str] = False,
        allow_unused: bool | Collection[str] = False,
        keep_going: bool = False,
        drop_copies: bool = False,
        output: File | None = None,
        carries_labels: Callable[[Document], bool] = bool,
        progress: Progress | None = None,
    ) -> None:
        options = options or ReadOptions()
        self.options = replace(options, format=options.format and reader_named(options.format))
        self.findings = findings or Findings()
        self.members = members_of(paths, role is not Role.INPUT, self.findings)
        if output and hasattr(output, "write") and is_empty_file(output):
            own = among(output, self.files)
            self.members = [each for each in self.members if each.path not in own] or self.members
        # The name of each layer that labels were taken from.
        self.layers_taken: set[str] = set()
        self._role, self._carries_labels, self._progress = role, carries_labels, progress
        borrowed = borrowed or allow_unused
        self._keep_going, self._drop_copies = keep_going, drop_copies
        self.schemes: set[str] = set()
        excused = _PARTICULAR if borrowed is True else borrowed or ()
        self._unused = [name for name in options.given(*_PARTICULAR) if name not in excused]
        self._exports: set[str] = set()
        self._source: Source | None = None
        self._shared: SharedPass | None = None

    @property
    def files(self) -> list[str]:
        """Every file that the paths stand for, which an output must not replace."""
        halves = (half for member in self.members for half in (member, member.labels) if half)
        return list(dict.fromkeys(half.path for half in halves))

    @property
    def has_several_files(self) -> bool:
        return len(self.members) > 1

    def is_idle(self) -> bool:
        """Whether the next document may be long in coming, as its sender awaits an answer."""
        return self._source is not None and self._source.drained

    def __iter__(self) -> Iterator[Document]:
        documents = self._documents()
        if self._role in (Role.GOLD, Role.AVAILABLE):
            if self.has_several_files or self._drop_copies:
                documents = without_copies(documents, self.is_empty, self.findings)
            if (choice := self.options.unlabelled) != "keep":
                documents = without_unreached(documents, self.is_empty, bool(choice), self.findings)
        yield from _using_labels(documents, self.options) if "labels" in self._unused else documents
        self.findings.summarise()

    def is_empty(self, document: Document) -> bool:
        """Whether this has no entities, in a format where nobody may have reached it."""
        if document.entities or document.tokens is not None or document.place is None:
            return False
        return document.place.file in self._exports

    def predictions(self, strict: bool) -> SharedPass:
        """The same records with their predictions, from this pass, which must not have begun."""
        self._shared = SharedPass(strict)
        return self._shared

    def again(self, role: Role, options: ReadOptions) -> "Reading":
        """Returns another pass over the same files. Call it before this one has begun."""
        for index, member in enumerate(self.members):
            if member.path == STANDARD_INPUT or not regular_status(member.path):
                with readable(member.name), member.open() as pipe:
                    self.members[index] = member._replace(content=pipe.read())
        reading = Reading((), role, options, allow_unused=True)
        reading.members = self.members
        return reading

    def check_options(self) -> None:
        """Refuse an unused option without reading the records."""
        for _ in takewhile(lambda _: self._unused, self._sources(self.members)):
            pass

    def _documents(self) -> Iterator[Document]:
        sizes = [member.size() if self._progress else 0 for member in self.members]
        for member, progress in zip(self.members, in_parts(self._progress, sizes), strict=True):
            with self.findings.skipping_unreadable():
                try:
                    for source, detected in self._sources([member], progress):
                        self._source = source
                        for document in self._read(source, detected, member):
                            if self._keep_going or not self.findings.unreadable:
                                yield document
                except DataError as error:
                    self.findings.fault(error)
        if not self._keep_going or len(self.findings.unreadable) == len(self.members):
            self.findings.raise_unreadable()
        if self._progress:
            self._progress(1.0)

    def _sources(
        self, members: list[Member], progress: Progress | None = None
    ) -> Iterator[tuple[Source, Detected]]:
        for member in members:
            sources = sources_of(member, self._role, self.options, self.findings, progress)
            for source, detected in sources:
                used = READERS[detected.format].options
                used += () if source.stream.converted else ("encoding",)
                if self.options.columns and "columns" not in used and source.sample.strip():
                    raise source.error(
                        f"column {self.options.columns[0]} is needed for each token, and "
                        f"{detected.format} has none. Give CoNLL-U, JSON tokens, or columns "
                        "with `--from conll`."
                    )
                self._unused = [name for name in self._unused if name not in used]
                if self._unused and member is self.members[-1] and source.sample.strip():
                    option = f"--{self._unused[0].replace('_', '-')}"
                    cause = f"{option} has no use here, as this is read as {detected.format}"
                    raise UsageError(f"{cause}. Leave it out, or give --from.", Place(source.name))
                yield source, detected

    def _read(self, source: Source, detected: Detected, member: Member) -> Iterator[Document]:
        reader = READERS[detected.format]
        entries = reader.entries(source, detected.shape)
        if self._shared:
            entries = self._shared.share(source, entries)
        keeps_unlabelled = self.options.unlabelled == "keep"
        if reader.may_be_unfinished:
            self._exports.add(source.name)
        if self._role is Role.INPUT:
            yield from without_labels(entries, self._carries_labels, self.findings)
        elif detected.format != "text" and not reader.extensions:
            labelling = Labelling(source, self._role, beside_predictions=bool(self._shared))
            yield from labelling.documents(entries)
            self.schemes.update([labelling._tags.scheme] if labelling._tags else [])
            self.layers_taken.update(labelling.layers_taken)
            details = ", ".join(str(part) for part in (detected.shape, labelling) if part)
            self.findings.found(source.name, f"{detected.format} ({details})")
        elif member.unpaired:
            self.findings.leave_out("this text has no file of labels beside it", Place(source.name))
        elif self._role is Role.AVAILABLE or (self._role is Role.GOLD and keeps_unlabelled):
            source.note("this is plain text, with no labels.")
            self.findings.found(source.name, "text")
            yield from (document for document, _ in entries)
        elif any(document.text.strip() for document, _ in entries):
            raise source.error(
                "this looks like plain text, with no labels. Give an annotated file, such as "
                "`Huế B-LOC` on each line or a doccano export, or name the format with --from. "
                "If it holds no entities, give `--unlabelled keep`."
            )


def without_labels(
    entries: Iterable[Entry], carries_labels: Callable[[Document], bool], findings: Findings
) -> Iterator[Document]:
    """The documents to tag. Those whose labels will not come out with them are counted."""
    for document, layers in entries:
        if layers is not tuple and not carries_labels(document) and document.place:
            with suppress(DataError):
                if any(layer.holds_labels for layer in layers()):
                    message = "the output has no room for the labels of this record."
                    findings.note(message, document.place)
        yield document


def _using_labels(documents: Iterator[Document], options: ReadOptions) -> Iterator[Document]:
    """Had --labels named any numbers, some entity would have one of its types."""
    types: set[str] = set()
    for document in documents:
        types.update(entity.label for entity in document.entities)
        yield document
    if types and not any(label.endswith(tuple(types)) for label in options.labels):
        raise UsageError("--labels has no use here, as the tags are no numbers. Leave it out.")
