"""Every corpus that `training.build` reads, made from a few sentences of our own and laid out as they are.

The labels are regular, and no more than that: every word hangs on its sentence's first verb.
"""

import csv
import gzip
import json
import random
from dataclasses import dataclass, field
from typing import NamedTuple

# `A` is a woman and `B` a man. A paragraph's speech is its first item's, and is said to the other.
SCENE = (
    (None, "A opened the door .", "She waited , and B followed her ."),
    ("B", "“ You missed the coach , A , ” said B .", "He laughed ."),
    ("A", "“ I walked , B , ” said A ."),
    ("B", "“ I saw the_ferryman , ” he said ."),
    ("A", "“ You quoted Milton . ”"),
    (None, "B bowed , and he closed the door .", "A thanked him , and she smiled ."),
)
_TAGS = {
    ("VERB", "VBD", "conj"): "opened waited followed missed said laughed walked saw quoted bowed closed "
    "thanked smiled",
    ("NOUN", "NN", "obj"): "door coach ferryman",
    ("DET", "DT", "det"): "the",
    ("PRON", "PRP", "nsubj"): "i me you she her he him",
    ("CCONJ", "CC", "cc"): "and",
    ("PUNCT", ".", "punct"): ". , “ ”",
}
TAGS = {word: tags for tags, words in _TAGS.items() for word in words.split()}
WOMEN, MEN = ("Ann", "Clara", "Edith", "Nora"), ("Giles", "Hugh", "Ned", "Tom")
SURNAMES = ("Harrow", "Vane", "Oakley", "Crowther", "Ashdown", "Garland")
WORDS = (*TAGS, *WOMEN, *MEN, *SURNAMES, "Miss", "Mr.", "Captain", "Milton")


class Word(NamedTuple):
    text: str
    start_char: int
    end_char: int
    sentence: int
    place: int  # In its sentence, from 0.

    @property
    def tags(self):
        return TAGS.get(self.text.lower(), ("PROPN", "NNP", "nsubj"))


class Mark(NamedTuple):
    first: Word
    last: Word
    who: str
    form: str  # Of a mention; for a quote, who is spoken to.


@dataclass
class Story:
    people: dict  # Each full name's gender and aliases.
    narrator: str | None
    text: str = ""
    sentences: list = field(default_factory=list)
    mentions: list = field(default_factory=list)
    quotes: list = field(default_factory=list)

    def add(self, phrase):
        sentence, added = self.sentences[-1], []
        for text in phrase.split():
            self.text += "" if text in ".,”" or self.text[-1:] in "“\n" else " "
            start, self.text = len(self.text), self.text + text
            added.append(Word(text, start, len(self.text), len(self.sentences) - 1, len(sentence)))
            sentence.append(added[-1])
        return added[0], added[-1]

    def wording(self, mark):
        return self.text[mark.first.start_char : mark.last.end_char]


def story(seed, n_scenes, *, is_first_person=False):
    """Two women and two men, who meet in pairs. A scene has about 80 tokens."""
    draw = random.Random(seed)
    surnames, people = iter(draw.sample(SURNAMES, 4)), {}
    for given_names, title, gender in ((WOMEN, "Miss", "she"), (MEN, "Mr.", "he")):
        for given, surname in zip(draw.sample(given_names, 2), surnames, strict=False):
            people[f"{given} {surname}"] = gender, [f"{given} {surname}", given, f"{title} {surname}"]
    names = list(people)
    people[names[3]][1][2] = people[names[3]][1][2].replace("Mr.", "Captain")
    made = Story(people, names[0] if is_first_person else None)
    for _ in range(n_scenes):
        pair = {"A": made.narrator or draw.choice(names[:2]), "B": draw.choice(names[2:])}
        for speaker, *sentences in SCENE:
            for sentence in sentences:
                _add_sentence(made, sentence, pair, speaker, draw)
            made.text += "\n\n"
    return made


def _add_sentence(made, sentence, pair, speaker, draw):
    voices = {"i": speaker, "you": "A" if speaker == "B" else "B"}
    meant = {"a": "A", "she": "A", "her": "A", "b": "B", "he": "B", "him": "B"} | voices
    made.sentences.append([])
    opening = None
    for item in sentence.split():
        who = pair.get(meant.get(item.lower()))
        if who and who == made.narrator and not opening:
            made.mentions.append(Mark(*made.add("me" if item == "her" else "I"), who, "PRON"))
        elif item in pair:
            made.mentions.append(Mark(*made.add(draw.choice(made.people[who][1])), who, "PROP"))
        elif who:
            made.mentions.append(Mark(*made.add(item), who, "PRON"))
        elif item in ("the_ferryman", "Milton"):
            form = "PROP" if item.istitle() else "NOM"
            made.mentions.append(Mark(*made.add(item.replace("_", " ")), f"~{item}", form))
        elif item == "“":
            opening = made.add(item)[0]
        elif item == "”":
            made.quotes.append(Mark(opening, made.add(item)[0], pair[speaker], pair[voices["you"]]))
            opening = None
        else:
            made.add(item)


def write_corpora(data):
    for split, n_books in (("train", 3), ("dev", 1), ("test", 1)):
        names = [f"{split}_{i}" for i in range(n_books)]
        ids = (f"{name}_brat.tsv" for name in names)
        _write(data / f"litbank/splits/coref_lrec2020/0/{split}.ids", ids)
        for name in names:
            _litbank(data, name, story(name, 6))
    _places(data)
    for name in ("ewt/en_ewt-ud-train", "ewt/en_ewt-ud-dev", "gum/en_gum-ud-dev"):
        _write(data / f"ud/{name}.conllu", _conllu(story(name, 2), "GUM_fiction_dev"))
    for name in ("GUM_news_mill", "GUM_fiction_mill"):
        _write(data / f"ud/gum/train/{name}.conllu", _conllu(story(name, 2), name))
    _write(data / "semcor/lexnames.tsv", ["06\tnoun.artifact\t1", "18\tnoun.person\t1", "41\tverb.social\t2"])
    for part, lexname, words in (("noun", "06", ["coach", "door"]), ("verb", "41", ["bow", "walk_off"])):
        _write(data / f"wordnet/data.{part}", ["  1 A licence.", f"00000015 {lexname} {part[0]} 01"])
        _write(data / f"wordnet/index.{part}", (f"{word} {part[0]} 1 0 1 0 00000015" for word in words))
    for name in ("brown1/tagfiles/br-k01", "brown2/tagfiles/br-k05"):
        _write(data / "semcor" / name, _semcor(story(name, 2)))
    for name in ("TheMill", "TheFerry", "TheInvisibleMan"):  # The last is a dev novel's name.
        _pdnc(data / "pdnc" / name, story(name, 22))
    _labelled(data)
    (data / "given_names").mkdir()
    births = "name\tdecade\tfemale\tmale\nysolde\t1900\t40\t0\ntorvald\t1900\t0\t50\n"
    (data / "given_names/us_ssa_by_decade.tsv.gz").write_bytes(gzip.compress(births.encode()))


def _write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())


def _tabs(*cells):
    return "\t".join(map(str, cells))


def _litbank(data, name, made):
    def span(mark):
        return _tabs(mark.first.sentence, mark.first.place, mark.last.sentence, mark.last.place)

    chains, speech = [], []
    for i, m in enumerate(made.mentions):
        chains += [_tabs("MENTION", f"T{i}", span(m), made.wording(m), "PER", m.form)]
        chains += [_tabs("COREF", f"T{i}", m.who)]
    for i, q in enumerate(made.quotes):
        speech += [_tabs("QUOTE", f"Q{i}", span(q), made.wording(q)), _tabs("ATTRIB", f"Q{i}", q.who)]
    events = (_tabs(w.text, "EVENT" if w.tags[0] == "VERB" else "O") for s in made.sentences for w in s)
    _write(data / f"litbank/coref/tsv/{name}_brat.txt", (" ".join(w.text for w in s) for s in made.sentences))
    _write(data / f"litbank/coref/tsv/{name}_brat.ann", chains)
    _write(data / f"litbank/quotations/tsv/{name}_brat.ann", speech)
    _write(data / f"litbank/events/tsv/{name}_brat.tsv", events)
    _write(data / f"novels/gutenberg/{name}.txt", [made.text])


def _places(data):
    """The dev excerpt gains a place, and there are a few pairs to learn from."""
    excerpt = data / "litbank/coref/tsv/dev_0_brat"
    lines = excerpt.with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    _write(excerpt.with_suffix(".txt"), [*lines, *["It was dark in the kitchen ."] * 2])
    chains = excerpt.with_suffix(".ann").read_text(encoding="utf-8").splitlines()
    for i in (len(lines), len(lines) + 1):
        chains += [
            _tabs("MENTION", f"K{i}", i, 4, i, 5, "the kitchen", "FAC", "NOM"),
            _tabs("COREF", f"K{i}", "k"),
        ]
    _write(excerpt.with_suffix(".ann"), chains)
    links = {"IN": "sat in", "TO": "walked to", "FROM": "came from", "NO REL": "spoke of"}
    rows = (
        _tabs(key, 1, f"<char> Ann </char> {link} <place> Bath </place> .") for key, link in links.items()
    )
    _write(data / "places/train.tsv", [_tabs("ID", "book_id", "context_50"), *rows])
    header = _tabs("ID", "valid_relation", "spatial_relation")
    _write(data / "places/train.labels.tsv", [header, *(_tabs(key, "VALID", key) for key in links)])
    for split in ("dev", "test"):
        _write(data / f"labelled/casts-{split}.jsonl", [])


def _conllu(made, name):
    for number, words in enumerate(made.sentences):
        yield f"# sent_id = {name}-{number}"
        root = next(word.place for word in words if word.tags[0] == "VERB")
        for word in words:
            upos, xpos, relation = word.tags
            link = (0, "root") if word.place == root else (root + 1, relation)
            misc = "_" if made.text[word.end_char].isspace() else "SpaceAfter=No"
            lemma = word.text if upos == "PROPN" else word.text.lower().removesuffix("ed")
            lemma = {"said": "say", "saw": "see"}.get(lemma, lemma)
            yield _tabs(word.place + 1, word.text, lemma, upos, xpos, "_", *link, "_", misc)
        yield ""


def _semcor(made):
    senses = {"NOUN": "lexsn=1:06:00::", "VERB": "lexsn=2:41:00::", "PROPN": "rdf=person pn=person"}
    yield "<p pnum=1>"
    for number, words in enumerate(made.sentences, 1):
        yield f"<s snum={number}>"
        for word in words:
            (upos, xpos, _), text = word.tags, word.text.replace("“", "``").replace("”", "''")
            sense = f" lemma={text} {senses[upos]}" if upos in senses else ""
            yield f"<punc>{text}</punc>" if upos == "PUNCT" else f"<wf cmd=done pos={xpos}{sense}>{text}</wf>"
        yield "</s>"


def _pdnc(folder, made):
    def write_csv(name, header, rows):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header.split(","), *rows])

    def quotation(quote):
        start, end = quote.first.end_char, quote.last.start_char
        inside = [m for m in made.mentions if start <= m.first.start_char < end and m.who in made.people]
        spans = [[m.first.start_char, m.last.end_char] for m in inside]
        tag = made.text[quote.last.end_char :].partition("\n")[0].partition(".")[0].strip()
        return [[start, end]], quote.who, [quote.form], tag, [spans], [[[m.who] for m in inside]]

    _write(folder / "novel_text.txt", [made.text])
    people = ((name, aliases, "FM"[gender == "he"]) for name, (gender, aliases) in made.people.items())
    write_csv("character_info.csv", "Main Name,Aliases,Gender", people)
    header = "quoteByteSpans,speaker,addressees,referringExpression,mentionSpansList,mentionEntitiesList"
    write_csv("quotation_info.csv", header, map(quotation, made.quotes))


def _labelled(data):
    casts, passages = [], []
    for book_id, folder in (("mill", "gutenberg"), ("ferry", "modern"), ("bell", "eltec")):
        made = story(book_id, 14, is_first_person=folder == "modern")
        if folder == "eltec":
            body = "".join(f"<p>{paragraph}</p>" for paragraph in made.text.strip().split("\n\n"))
            tei = f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{body}</body></text></TEI>'
            _write(data / f"novels/eltec/{book_id}.xml", [tei])
        else:
            _write(data / f"novels/{folder}/{book_id}.txt", [made.text])
        casts.append(
            {
                "book_id": book_id,
                "folder": folder,
                "characters": [
                    {
                        "name": n,
                        "gender": g,
                        "aliases": a,
                        "occupation": "captain" if "Captain" in a[2] else None,
                    }
                    for n, (g, a) in made.people.items()
                ],
                "relations": [],
                "point_of_view": "first" if made.narrator else "third",
                "narrators": [{"from": "START", "who": made.narrator}] if made.narrator else [],
                "tales": [],
                "not_people": [],
                "alluded_to": ["Milton"],
            }
        )
        end = made.text.index("\n\n", len(made.text) // 3)
        marked = [m for m in made.mentions if m.form != "PROP" and made.wording(m) not in ("I", "me", "You")]
        marks = [(m, {"kind": "pronoun" if m.form == "PRON" else "description"}) for m in marked]
        marks += [(q, {"kind": "quote", "to": q.form}) for q in made.quotes]
        marks = [
            {"start": m.first.start_char, "end": m.last.end_char, "who": m.who, **rest}
            for m, rest in marks
            if m.last.end_char <= end
        ]
        passages.append({"book_id": book_id, "text": made.text[:end], "marks": marks})
    _write(data / "labelled/casts-train.jsonl", map(json.dumps, casts))
    _write(data / "labelled/passages-train.jsonl", map(json.dumps, passages))
