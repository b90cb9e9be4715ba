import json
from pathlib import Path

import pytest

from hdatune import label_similarity
from hdatune.webdistance.index import open_index
from hdatune.webdistance.providers.local import WORDNET_INDEX, LocalIndex, WordNet
from hdatune.webdistance.words import label_words
from scripts import build_wordnet_index


@pytest.mark.slow
def test_the_shipped_index_is_small_and_is_what_its_script_makes(tmp_path):
    assert WORDNET_INDEX.stat().st_size <= 5_000_000
    assert WordNet().size() == 117_659
    if not Path("/usr/share/wordnet/data.noun").exists():
        pytest.skip("needs Debian's wordnet-base")
    documents = list(build_wordnet_index.documents(Path("/usr/share/wordnet")))
    assert WordNet().count(("yoga",)) == sum(
        "yoga" in label_words(text) for text in documents if "yoga" in text.lower()
    )
    build_wordnet_index.build_index(documents, tmp_path / "again")
    for terms in [("cook",), ("meal", "dinner"), ("wash dishes",)]:
        assert LocalIndex(str(tmp_path / "again")).count(terms) == WordNet().count(terms) > 0


@pytest.mark.parametrize(("unit", "size", "together"), [("paragraph", 4, 1), ("line", 5, 0), ("file", 2, 1)])
def test_an_index_of_ones_own_text(unit, size, together, cli):
    Path("text/deep").mkdir(parents=True)
    Path("text/a.txt").write_bytes("\ufeffShe washed the dishes\r\nafter cooking.\r\n\r\nमैं खाना बनाता हूँ".encode())
    Path("text/deep/b.MD").write_text("Dishes to wash, PowerPoint mp3 식사를\n \n夜の睡眠は大切", encoding="utf-8")
    Path("text/c.png").write_bytes(b"\xff\xd8")
    assert cli("counts", "index", "text", "--out", "my index?", "--document", unit).status == 0
    index = LocalIndex("my index?")
    assert index.size() == size
    queries = [
        ("wash dishes",),
        ("dishes", "wash"),
        ("cook", "wash"),
        ("睡眠",),
        ("眠睡",),
        ("खाना",),
        ("खान",),
        ("not",),
    ]
    assert [index.count(query) for query in queries] == [1, 2, together, 1, 0, 1, 0, 0]
    found = label_similarity(
        ["PowerPoint", "powerpoint", "mp3"], ["식사"], provider="index", endpoint=Path("my index?")
    )
    assert (found.attrs["unseen"], found.attrs["endpoint"]) == ([], "my index?")
    answer = json.loads(
        cli("ngd", "cook", '"睡眠" OR NEAR(', "--provider", "index", "--endpoint", "my index?", "--json").out
    )
    assert answer["documents"] == size

    Path("text/bad.txt").write_bytes(b"caf\xe9")
    assert "bad.txt is not UTF-8" in cli("counts", "index", "text", "--out", "my index?").err
    open_index(Path("my index?")).close()
