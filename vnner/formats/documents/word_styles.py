"""Looks up the formatting of a run in a Word file, which it may inherit from styles."""

from collections.abc import Iterator

from vnner.formats.office_package import Element, attribute, tags

_FALSE = ("0", "false", "off")


class Styles:
    def __init__(self, root: Element) -> None:
        self.root = root
        self._by_id = {attribute(style, "styleId"): style for style in root.iter("{*}style")}
        self._default_paragraph_style = None
        for id, style in self._by_id.items():
            is_default = attribute(style, "default") not in (None, *_FALSE)
            if is_default and attribute(style, "type") == "paragraph":
                self._default_paragraph_style = id

    def font(self, run: Element) -> str:
        """Returns the font in which a run shows the characters above ASCII."""
        settings = list(self._settings(run, "rFonts"))
        names = (attribute(fonts, key) for fonts in settings for key in ("hAnsiTheme", "hAnsi"))
        return next(filter(None, names), "") or next(
            filter(None, (attribute(fonts, "ascii") for fonts in settings)), ""
        )

    def hidden_runs(self, story: Element) -> set[Element]:
        hiding_styles = {
            id
            for id in self._by_id
            if any(style.find("{*}rPr/{*}vanish") is not None for style in self._lineage(id))
        }
        marks = list(story.iter("{*}vanish"))
        if hiding_styles:
            references = story.iter(*tags("pStyle rStyle"))
            marks += [each for each in references if attribute(each, "val") in hiding_styles]
        # A mark lies in the properties of a run or of a paragraph.
        runs = {run for mark in marks for run in mark.getparent().getparent().iter("{*}r")}
        return {run for run in runs if self._is_hidden(run)}

    def _is_hidden(self, run: Element) -> bool:
        setting = next(self._settings(run, "vanish"), None)
        return setting is not None and attribute(setting, "val") not in _FALSE

    def _settings(self, run: Element, name: str) -> Iterator[Element]:
        """Yields each setting of a property that applies to a run, the strongest first."""
        paragraph = next(run.iterancestors("{*}p"), run)
        paragraph_style = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        for owner in (
            run,
            *self._lineage(attribute(run.find("{*}rPr/{*}rStyle"), "val")),
            *self._lineage(paragraph_style or self._default_paragraph_style),
            *self.root.iterfind("{*}docDefaults/{*}rPrDefault"),
        ):
            yield from owner.iterfind(f"{{*}}rPr/{{*}}{name}")

    def _lineage(self, id: str | None) -> list[Element]:
        """Returns a style and those that it is based on."""
        styles: list[Element] = []
        while id in self._by_id and (style := self._by_id[id]) not in styles:
            styles.append(style)
            id = attribute(style.find("{*}basedOn"), "val")
        return styles
