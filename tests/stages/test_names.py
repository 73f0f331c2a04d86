import pytest

from booknlp_lite.stages.cast.given import name_in
from booknlp_lite.stages.cast.names import Name


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("my poor dear Miss Harrow", Name("miss", ("harrow",))),
        ("MR. JOHN VANE, of Saltby", Name("mr", ("john", "vane"))),
        ("Mister Vane's", Name("mr", ("vane",))),
        ("the Rev. Mr. Oakley", Name("mr", ("oakley",))),
        ("Mme. de Lorne", Name("madame", ("lorne",))),
        ("Mr. Young", Name("mr", ("young",))),
        ("Young Vane", Name("", ("vane",))),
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
