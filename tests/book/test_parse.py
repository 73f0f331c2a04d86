import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from booknlp_lite.book.parse import to_spacy, to_universal
from booknlp_lite.book.parse.to_spacy import LABELS
from tests.story import parse_rows

# A sentence in UD, and each word's label and head in spaCy's scheme.
PAIRS = {
    "copula": (
        "She/she/PRON/PRP/5/nsubj was/be/AUX/VBD/5/cop not/not/PART/RB/5/advmod very/very/ADV/RB/5/advmod "
        "happy/happy/ADJ/JJ/0/root",
        "nsubj:was ROOT:was neg:was advmod:happy acomp:was",
    ),
    "noun after a copula": (
        "He/he/PRON/PRP/5/nsubj had/have/AUX/VBD/5/aux been/be/AUX/VBN/5/cop a/a/DET/DT/5/det "
        "curate/curate/NOUN/NN/0/root",
        "nsubj:been aux:been ROOT:been det:curate attr:been",
    ),
    "phrase after a copula": (
        "He/he/PRON/PRP/4/nsubj was/be/AUX/VBD/4/cop in/in/ADP/IN/4/case town/town/NOUN/NN/0/root",
        "nsubj:was ROOT:was prep:was pobj:in",
    ),
    "passive": (
        "She/she/PRON/PRP/3/nsubj:pass was/be/AUX/VBD/3/aux:pass seen/see/VERB/VBN/0/root "
        "by/by/ADP/IN/5/case Mr./Mr./PROPN/NNP/3/obl:agent Vane/Vane/PROPN/NNP/5/flat",
        "nsubjpass:seen auxpass:seen ROOT:seen agent:seen compound:Vane pobj:by",
    ),
    "conjuncts": (
        "She/she/PRON/PRP/2/nsubj rose/rise/VERB/VBD/0/root ,/,/PUNCT/,/4/punct bowed/bow/VERB/VBD/2/conj "
        "and/and/CCONJ/CC/6/cc left/leave/VERB/VBD/2/conj",
        "nsubj:rose ROOT:rose punct:rose conj:rose cc:bowed conj:bowed",
    ),
    "possessive name": (
        "Miss/Miss/PROPN/NNP/4/nmod:poss Harrow/Harrow/PROPN/NNP/1/flat 's/'s/PART/POS/1/case "
        "hat/hat/NOUN/NN/0/root",
        "compound:Harrow poss:hat case:Harrow ROOT:hat",
    ),
    "clause after a preposition": (
        "She/she/PRON/PRP/2/nsubj wept/weep/VERB/VBD/0/root after/after/SCONJ/IN/4/mark "
        "leaving/leave/VERB/VBG/2/advcl",
        "nsubj:wept ROOT:wept prep:wept pcomp:after",
    ),
    "two objects and an infinitive": (
        "She/she/PRON/PRP/2/nsubj meant/mean/VERB/VBD/0/root to/to/PART/TO/4/mark give/give/VERB/VB/2/xcomp "
        "him/he/PRON/PRP/4/iobj tea/tea/NOUN/NN/4/obj",
        "nsubj:meant ROOT:meant aux:give xcomp:meant dative:give dobj:give",
    ),
    "bare infinitive": (
        "She/she/PRON/PRP/2/nsubj saw/see/VERB/VBD/0/root him/he/PRON/PRP/2/obj go/go/VERB/VB/2/xcomp",
        "nsubj:saw ROOT:saw nsubj:go ccomp:saw",
    ),
    "existential": (
        "There/there/PRON/EX/2/expl was/be/VERB/VBD/0/root tea/tea/NOUN/NN/2/nsubj",
        "expl:was ROOT:was attr:was",
    ),
    "linking verb": (
        "She/she/PRON/PRP/2/nsubj looked/look/VERB/VBD/0/root ill/ill/ADJ/JJ/2/xcomp",
        "nsubj:looked ROOT:looked acomp:looked",
    ),
}


def with_parse(tokens, parse):
    bare = tokens.drop_columns(["head", "relation"])
    return bare.append_column("head", pa.array(parse.heads)).append_column("relation", pa.array(parse.labels))


def tokens_of(parse):
    return pa.Table.from_pylist(parse_rows(parse))


@pytest.mark.parametrize(("universal", "expected"), PAIRS.values(), ids=PAIRS)
def test_a_construction_goes_to_spacy_and_back(universal, expected):
    tokens = tokens_of(universal)
    words, parse = tokens["word"].to_pylist(), to_spacy(tokens)
    assert " ".join(f"{label}:{words[head]}" for head, label in zip(*parse, strict=True)) == expected
    back = to_universal(with_parse(tokens, parse))
    assert back == (tokens["head"].to_pylist(), tokens["relation"].to_pylist())


def test_a_loop_of_heads_in_imported_output_is_cut():
    assert to_universal(tokens_of("a/a/X/XX/2/dep b/b/X/XX/1/dep c/c/X/XX/9/dep")).heads == [1, 1, 2]


RELATIONS = "case cc conj cop fixed flat mark nsubj obj obl parataxis punct xcomp advmod expl strange"
WORDS = ["be/AUX/VBD", "of/ADP/IN", "go/VERB/VBG", "Ann/PROPN/NNP", "ill/ADJ/JJ", "all/DET/DT", "at/ADP/IN"]


@st.composite
def trees(draw, labels):
    order = draw(st.permutations(range(1, draw(st.integers(2, 9)))))
    heads = {word: draw(st.sampled_from(order[:n])) if n else 0 for n, word in enumerate(order)}
    words, labels = st.sampled_from(WORDS), st.sampled_from(labels)
    return " ".join(f"w/{draw(words)}/{heads[word]}/{draw(labels)}" for word in sorted(order))


def assert_one_tree(parse, root_label):
    [root] = [token for token, head in enumerate(parse.heads) if head == token]
    assert [token for token, label in enumerate(parse.labels) if label == root_label] == [root]
    reached = set(range(len(parse.heads)))
    for _ in parse.heads:
        reached = {parse.heads[token] for token in reached}
    assert reached == {root}


def test_any_tree_stays_one_tree():
    @settings(max_examples=300, derandomize=True, deadline=None, database=None)
    @given(trees(RELATIONS.split()), trees(sorted(LABELS) + ["prep", "pobj", "conj", "attr"] * 6))
    def check(universal, spacy):
        parse = to_spacy(tokens_of(universal))
        assert_one_tree(parse, "ROOT")
        assert set(parse.labels) <= LABELS
        assert_one_tree(to_universal(tokens_of(spacy)), "root")

    check()
