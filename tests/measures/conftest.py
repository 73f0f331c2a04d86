import pytest
from typer.testing import CliRunner

from booknlp_lite.cli import app
from scripts.benchmarks.report import CAST, toy_rows, write_rows


class Shelf:
    """A folder of tables that a test fills book by book."""

    def __init__(self, out):
        self.out = out

    def counts(self, book_id, *characters, n_tokens=0, events=(), people=(), text=None, **about):
        """A character is a dict of columns; `words` holds their (role, word) or (role, word, is_negated)."""
        rows = toy_rows("", {})
        for number, character in enumerate(characters):
            rows["characters"].append({"character_id": number, "is_named": True, "aliases": []} | character)
            for role, word, *negated in character.get("words", ()):
                row = {"character_id": number, "role": role, "word": word, "lemma": word}
                rows["attributes"].append(row | {"is_negated": any(negated)})
        rows["tokens"] = [{"token_id": i, "word": "a"} for i in range(n_tokens)]
        rows["events"] = [{"token_id": i} for i in events]
        rows["mentions"] = [{"start_token": i, "type": "PER"} for i in people]
        write_rows(self.out, book_id, text or book_id, rows, **about)

    def story(self, book_id, *paragraphs, cast=CAST, parses=(), amend=None, **about):
        """A parse is (phrase, its head word, that word's lemma, {word: relation or (relation, head)})."""
        text = "\n\n".join(paragraphs)
        rows = toy_rows(text, cast)
        tokens = rows["tokens"]
        for token in tokens:
            token["head"] = token["token_id"]
        for phrase, head, lemma, relations in parses:
            words = phrase.split()
            for start in range(len(tokens)):
                if [token["word"] for token in tokens[start : start + len(words)]] == words:
                    tokens[start + words.index(head)]["lemma"] = lemma
                    for word, relation in relations.items():
                        relation, parent = (relation, head) if isinstance(relation, str) else relation
                        tokens[start + words.index(word)] |= {
                            "relation": relation,
                            "head": start + words.index(parent),
                        }
        if amend:
            amend(rows)
        write_rows(self.out, book_id, text, rows, **about)


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "out")


@pytest.fixture(scope="module")
def module_shelf(tmp_path_factory):
    return Shelf(tmp_path_factory.mktemp("shelf") / "out")


@pytest.fixture
def cli():
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def values():
    """A result's one group, as {measure: value}."""
    return lambda result: result.table.set_index("measure")["value"].to_dict()
