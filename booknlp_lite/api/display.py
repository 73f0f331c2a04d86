"""How a book looks in a notebook: its main characters, and its opening with the speakers marked."""

from collections.abc import Iterable, Sequence

from jinja2 import Environment

from booknlp_lite.api.passages import VoicedPassage
from booknlp_lite.api.records import Character

N_CHARACTERS = 10
OPENING_CHARS = 2000

# The tints are translucent, to suit light and dark themes. The two classes keep "$5 ... $10" from MathJax.
_PAGE = """\
{% macro tint(who) %}background:hsla({{ who.character_id * 137 % 360 if who else 0 }},\
{{ 70 if who else 0 }}%,55%,.25){% endmacro %}
<div class="tex2jax_ignore mathjax_ignore" style="max-width:48em">
<p><b>{{ title }}</b>: {{ summary }}</p>
{% if characters %}<table>
<tr><th style="text-align:left">Character</th><th>Gender</th><th>Mentions</th><th>Quotes</th>
<th>Events</th><th style="text-align:left">Also called</th></tr>
{% for who in characters %}<tr><td style="text-align:left;{{ tint(who) }}">{{ who.name }}</td>
<td>{{ who.gender }}</td><td>{{ who.n_mentions }}</td><td>{{ who.n_quotes }}</td><td>{{ who.n_events }}</td>
<td style="text-align:left">{{ (who.aliases | reject("eq", who.name) | list)[:4] | join(", ") }}</td></tr>
{% endfor %}</table>{% endif %}
<div style="white-space:pre-line;line-height:1.6">{% for passage, text in opening %}\
{% if passage.kind == "speech" %}<span style="{{ tint(passage.speaker) }}">{{ text }}</span>\
<sub> {{ passage.speaker.name if passage.speaker else "?" }}</sub>{% else %}{{ text }}{% endif %}\
{% endfor %}</div>
</div>"""


def book_html(
    title: str, summary: str, characters: Sequence[Character], passages: Iterable[VoicedPassage]
) -> str:
    opening, room = [], OPENING_CHARS
    for passage in passages:
        if passage.kind == "left_out":
            continue
        is_cut = len(passage.text) > room
        opening.append((passage, passage.text[:room] + "…" * is_cut))
        room -= len(passage.text)
        if is_cut:
            break
    page = Environment(autoescape=True).from_string(_PAGE)
    return page.render(title=title, summary=summary, characters=characters[:N_CHARACTERS], opening=opening)
