"""The Broadcast corpus: spoken news, compressed by three annotators (Clarke and Lapata 2008)."""

from collections.abc import Sequence

from compsuite.core.sentence import Example
from compsuite.corpora.corpus import Corpus, tokenised_example
from compsuite.corpora.download import RemoteFile
from compsuite.corpora.google import SLAHAN
from compsuite.corpora.nw import THADANI_TABLE

FILES = [
    RemoteFile(f"{SLAHAN}/bcn/{name}", checksum)
    for name, checksum in {
        "input.txt": "a03764646be6e6afce92cbae8486e83b9043c4041dd8fcf8a169a300d935a2a1",
        "gold.1.comp": "8597ec60fa71f0aa1cf38ba2d6c84ec70c433191b3d809002ed2a02e609ea040",
        "gold.2.comp": "264abf07e97dccf04be700f79ba9fec3e24a53ee37a70e633171f86fb9947e62",
        "gold.3.comp": "74df74f357eee1b9c5d5201b5c2a80359cbc2ece08eb044d40bdc5d90b654766",
    }.items()
]


class Broadcast(Corpus):
    """Clarke and Lapata's (2008) broadcast news: 1,370 test sentences, each compressed by three annotators."""

    ascii_rouge = True
    default_table = THADANI_TABLE

    def test(self) -> Sequence[Example]:
        rows = zip(*(file.lines() for file in FILES), strict=True)
        return [tokenised_example(str(n), source, golds) for n, (source, *golds) in enumerate(rows, 1)]
