import pytest

from booknlp_lite.stages.cast.aliases import name_in
from booknlp_lite.stages.state.names import Name


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("my poor dear Miss Harrow", Name("miss", ("harrow",))),
        ("MR. JOHN VANE, of Saltby", Name("mr", ("john", "vane"))),
        ("Mister Vane's", Name("mr", ("vane",))),
        ("the Rev. Mr. Oakley", Name("mr", ("oakley",))),
        ("Mme. de Lorne", Name("madame", ("lorne",))),
        ("Mr. Young", Name("mr", ("young",))),
        ("John Little", Name("", ("john", "little"))),
        ("Young Vane", Name("young", ("vane",))),
        ("Poor Mrs. Vane", Name("mrs", ("vane",))),
        ("Tom Vane Junior", Name("", ("tom", "vane"), "junior")),
        ("Tom Vane Sr.", Name("", ("tom", "vane"), "senior")),
        ("Minase-kun", Name("", ("minase",))),
        ("Mrs. King", Name("mrs", ("king",))),
        ("the General", Name("general", ())),
        ("the Duke of Saltby", Name("duke", ("saltby",))),
        ("Mr. Sal-ter", Name("mr", ("salter",))),
        ("the Misses Vane", None),
        ("Van", None),
        ("Honest Mr. Vane", Name("mr", ("vane",))),
        ("Dorothy Mr. Vane", Name("mr", ("vane",))),
        ("Ann's father", None),
        ("The stranger", None),
    ],
)
def test_the_name_in_a_phrase(phrase, expected):
    assert name_in(phrase) == expected
