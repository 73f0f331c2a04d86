"""Text that a browser would not show."""

import re
from collections.abc import Iterable, Iterator

import tinycss2

from booknlp_lite.readers.markup.trees import Element, name_of

_HIDING = {"display": "none", "visibility": "hidden"}


class Styles:
    """Only rules that hold everywhere, and select by one class or id, are followed."""

    def __init__(self, sheets: Iterable[str]) -> None:
        self._hides: dict[str, bool] = {}
        for sheet in sheets:
            for rule in tinycss2.parse_stylesheet(sheet) if "none" in sheet or "hidden" in sheet else ():
                if rule.type == "qualified-rule" and (says := list(_hiding(rule.content))):
                    for selector in tinycss2.serialize(rule.prelude).split(","):
                        if re.fullmatch(r"\w*[.#][\w-]+", selector.strip()):
                            self._hides[selector.strip()] = any(says)

    def hide(self, element: Element) -> bool:
        if element.get("hidden") is not None:
            return True
        style = element.get("style", "").lower()
        if ("display" in style or "visibility" in style) and (says := list(_hiding(style))):
            return any(says)
        if not self._hides:
            return False
        own = [*(f".{name}" for name in element.get("class", "").split()), f"#{element.get('id')}"]
        selectors = (tag + selector for selector in own for tag in ("", name_of(element)))
        says = [self._hides[selector] for selector in selectors if selector in self._hides]
        return bool(says) and all(says)


def _hiding(declarations: object) -> Iterator[bool]:
    for found in tinycss2.parse_blocks_contents(declarations):
        if found.type == "declaration" and found.lower_name in _HIDING:
            yield tinycss2.serialize(found.value).strip().lower() == _HIDING[found.lower_name]
