"""`.book.html`: the named characters, the major entities and the marked-up text, in BookNLP's layout."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape

from booknlp_lite.interop.booknlp_format import NARRATOR_ID
from booknlp_lite.interop.writer.characters import Entry
from booknlp_lite.interop.writer.view import Entity, View

_TYPES = ("FAC", "GPE", "LOC", "PER", "ORG", "VEH")
_N_MAJOR = 10
_NAME_WEIGHTS = {"PROP": 10, "NOM": 1, "PRON": 0.001}


def page(view: View, entries: list[Entry]) -> Iterator[str]:
    yield '<html><head><meta charset="UTF-8"></head>\n<h2>Named characters</h2>\n'
    yield from _named_characters(entries)
    yield "<p>\n<h2>Major entities (proper, common)</h2>"
    yield from _major_entities(view.entities)
    yield "<h2>Text</h2>\n"
    yield from _marked_text(view)
    yield "</html>"


def _named_characters(entries: list[Entry]) -> Iterator[str]:
    for entry in entries:
        proper, common = (
            [f"{escape(name['n'])} ({name['c']})" for name in entry["mentions"][key]]
            for key in ("proper", "common")
        )
        if entry["id"] == NARRATOR_ID:
            proper.append("[NARRATOR]")
        if proper:
            yield f"{entry['count']} {'/'.join(proper)} {'/'.join(common)} <br />\n"


def _major_entities(entities: list[Entity]) -> Iterator[str]:
    wordings: dict[tuple[str, str], dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for entity in entities:
        wordings[entity.type, entity.form][entity.coref][entity.text] += 1
    for kind in _TYPES:
        yield f"<h3>{kind}</h3>"
        for form in ("PROP", "NOM"):
            for counts in sorted(wordings[kind, form].values(), key=Counter.total, reverse=True)[:_N_MAJOR]:
                yield f"{counts.total()} {'/'.join(escape(text) for text, _ in counts.most_common())} <br />"
            yield "<p>"


def _marked_text(view: View) -> Iterator[str]:
    scores: dict[int | None, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for entity in view.entities:
        scores[entity.coref][entity.text.lower()] += _NAME_WEIGHTS[entity.form]
    names = {coref: escape(max(texts, key=texts.__getitem__)) for coref, texts in scores.items()}

    before: dict[int, str] = defaultdict(str)
    after: dict[int, str] = defaultdict(str)
    for entity in reversed(view.entities):  # Of those that end together, the innermost closes first.
        label = f'<font color="#FF00FF"><sub>{entity.coref}-{names[entity.coref]}</sub></font>'
        before[entity.first_token] += '<font color="#D0D0D0">[</font>'
        after[entity.last_token] += f'<font color="#D0D0D0">]</font>{label}'
    for speech in view.speeches:
        before[speech.first_token] += '<font color="#666699">'
        after[speech.last_token] += f"</font><sub>[{speech.coref}-{names.get(speech.coref)}]</sub>"

    paragraphs = view.tokens["paragraph_id"].to_pylist()
    for token, word in enumerate(view.words):
        if token == 0 or paragraphs[token] != paragraphs[token - 1]:
            yield "<p />"
        yield f"{before.get(token, '')}{escape(word)}{after.get(token, '')} "
