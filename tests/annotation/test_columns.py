import conllu
import pytest

from booknlp_lite.annotation import read_annotations
from booknlp_lite.annotation.formats.conllu import write_conllu


def rows(*lines):
    return "".join(f"{line if line.startswith('#') else line.replace(' ', chr(9))}\n" for line in lines)


def mentions(document):
    return [(document.wording(m), m.type, m.entity) for m in document.mentions]


TREEBANK = rows(
    "# newdoc id = log",
    "# global.Entity = GRP-etype-infstat",
    "1 Her her PRON PRP$ _ 2 nmod:poss _ Entity=(2-object-new(1-person-new)",
    "2 ship ship NOUN NN _ 5 nsubj _ Entity=2)",
    "3-4 didn't _ _ _ _ _ _ _ _",
    "3 did do AUX VBD _ 5 aux _ _",
    "4 n't not PART RB _ 5 advmod _ _",
    "5 land land VERB VB _ 0 root _ SpaceAfter=No",
    "5.1 land land VERB VB _ _ _ 5:conj _",
    "6 . . PUNCT . _ 5 punct _ _",
    "",
    "# newpar",
    "1 She she PRON PRP _ 2 nsubj _ Entity=(1-person-giv)",
    "2 swore swear VERB VBD _ 0 root _ _",
    "",
)


@pytest.mark.parametrize("saved", [TREEBANK, "\ufeff" + TREEBANK.replace("\n", "\r\n").rstrip()])
def test_conllu_with_contractions_and_entities(read, saved):
    document = read({"a.conllu": saved})
    assert (document.name, document.text) == ("log", "Her ship didn't land.\n\nShe swore")
    assert [word.head_char for word in document.words] == [4, 16, 16, 16, 16, 16, 27, 27]
    assert mentions(document) == [("Her ship", "OBJECT", "2"), ("Her", "PER", "1"), ("She", "PER", "1")]


def test_conllu_comes_back_and_another_library_reads_it(read):
    document = read({"log.conllu": TREEBANK})
    files = write_conllu(document)
    back = read(files)
    assert (back.text, back.words, back.layers) == (document.text, document.words, {"syntax"})
    first, _ = conllu.parse(files["log.conllu"])
    assert (first.metadata["text"], first.to_tree().token["lemma"]) == ("Her ship didn't land.", "land")


def test_conllu_faults(problems):
    found = problems(
        {
            "a.conllu": rows(
                "1 a a X X _ 9 dep _ _",
                "",
                "1 a a X X _ 2 dep _ _",
                "2 b b X X _ 1 dep _ Entity=(4-person",
                "",
                "1 a a X X _ 0 root _ _",
                "2 b b X X _ 0 root _ _",
                "",
                "1 short",
            )
        }
    )
    wanted = {1: "unknown link", 3: "in a circle", 4: "never ends", 7: "second root", 9: "ten columns"}
    for problem, (line, words) in zip(found, wanted.items(), strict=True):
        assert problem.startswith(f"a.conllu:{line}: ") and words in problem


def test_a_mention_in_pieces_is_noted_once_and_left_out(write):
    treebank = rows(
        "# global.Entity = eid-etype-head-other",
        "1 A a DET DT _ 2 det _ Entity=(e1[1/2]-person-2-",
        "2 man man NOUN NN _ 3 nsubj _ Entity=e1[1/2])",
        "3 came come VERB VBD _ 0 root _ _",
        "4 who who PRON WP _ 5 nsubj _ Entity=(e1[2/2]-person-2-",
        "5 knew know VERB VBD _ 2 acl:relcl _ _",
        "6 Ida Ida PROPN NNP _ 5 obj _ Entity=(e2-person-1-)e1[2/2])",
    )
    project = read_annotations(write({"a.conllu": treebank}))
    [document], [note] = project.documents, project.notes
    assert note.endswith("a.conllu:2: this mention skips some words, and is left out.")
    assert mentions(document) == [("Ida", "PER", "e2")] and len(document.words) == 6


def test_conll_2012_as_ontonotes_writes_it(read):
    lines = [
        "#begin document (nw/log); part 001",
        "nw/log   1   0   Ida     NNP  (TOP(NP*   -   -   -   -   (PERSON*   (0",
        "nw/log   1   1   Voss    NNP  *)         -   -   -   -   *)         0)",
        "nw/log   1   2   today   NN   *          -   -   -   -   (DATE)     -",
        "nw/log   1   3   -LRB-   NN   *          -   -   -   -   *          -",
        "",
        "nw/log   1   0   her     PRP  *          -   -   -   -   *          (1|(0)",
        "nw/log   1   1   ship    NN   *          -   -   -   -   *          1)",
        "#end document",
    ]
    document = read({"a.v4_gold_conll": "\n".join(lines)})
    assert (document.book, document.text) == ("nw/log", "Ida Voss today (\nher ship")
    assert mentions(document) == [("Ida Voss", "PER", "0"), ("her ship", None, "1"), ("her", None, "0")]
    assert document.forms == {"PROP"}


LITBANK = {
    "coref/a.txt": "Her pilot can not fly .\n“ Go , ” she said .\n",
    "coref/a.ann": (
        "MENTION\tT1\t0\t0\t0\t1\tHer pilot\tPER\tNOM\nMENTION\tT2\t0\t0\t0\t0\tHer\tPER\tPRON\n"
        "MENTION\tT3\t1\t4\t1\t4\tshe\tPER\tPRON\nCOREF\tT2\tIda-0\nCOREF\tT3\tIda-0\n"
    ),
    "quotations/a.txt": "Her pilot can not fly .\n“ Go , ” she said .\n",
    "quotations/a.ann": "QUOTE\tQ1\t1\t0\t1\t3\t“ Go , ”\nATTRIB\tQ1\tIda-0\n",
    "events/a.tsv": rows(
        *(f"{word} O" for word in ("Her", "pilot", "cannot", "fly", ".")),
        "",
        *(f"{word} O" for word in ("“", "Go", ",", "”", "she")),
        "said EVENT",
        ". O",
    ),
}


def test_litbanks_layers_join_though_they_were_tokenized_apart(read):
    document = read(LITBANK)
    assert document.layers == {"entities", "coreference", "events", "speakers"}
    assert mentions(document) == [
        ("Her pilot", "PER", "T1"),
        ("Her", "PER", "Ida-0"),
        ("she", "PER", "Ida-0"),
    ]
    assert [document.wording(event) for event in document.events] == ["said"]
    assert [(document.wording(q), q.speaker) for q in document.quotes] == [("“ Go , ”", "Ida-0")]


def test_litbanks_chains_without_types_join_its_entities_without_pronouns(write):
    words = ["the", "Mars", "envoy", "hid", "herself"]
    chains = ["(0", "", "0)", "", "(0)"]
    files = {
        "a.conll": rows(
            "#begin document (a); part 0",
            *(f"a 0 {i} {word} _ _ _ _ _ _ _ _ {chains[i]}" for i, word in enumerate(words)),
            "#end document",
        ),
        "a.tsv": rows("the O B-PER ", "Mars B-LOC I-PER ", "envoy O I-PER ", "hid O O ", "herself O O "),
    }
    [document] = read_annotations(write(files)).documents
    assert mentions(document) == [
        ("the Mars envoy", "PER", "0"),
        ("Mars", "LOC", None),
        ("herself", None, "0"),
    ]
    assert document.would_mark("a man", "PER")
    assert not document.would_mark("she", "PER") and not document.would_mark("a boat", "VEH")


def test_litbank_faults(problems):
    wrong = LITBANK["coref/a.ann"].replace("1\t4\t1\t4", "1\t5\t1\t5") + "COREF\tT8\tIda-0\n"
    found = problems(LITBANK | {"coref/a.ann": wrong, "b.tsv": rows("a O", "b I-PER", "c what")})
    assert [problem[:27].replace("\\", "/") for problem in found] == [
        "b.tsv:2: I-PER continues no",
        "b.tsv:3: there is no tag 'w",
        "coref/a.ann:3: wrong offset",
        "coref/a.ann:6: unknown link",
    ]
