"""Each real backend's results, made once for all the tests that read them."""

import zlib
from functools import cache

from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.known_file import read_known

ONE_IN = 12  # `python -m tools.peers` runs them all


@cache
def judged(peer):
    with peer.forking_target() as target:
        return peer.judged(target, chooser(peer))


def chooser(peer):
    """Of a converter's cases, a fixed part, and one for each reason in its known failures."""
    if not peer.is_converter:
        return lambda _: True
    listed = read_known(peer.known).by_case
    firsts = {
        each.reason: id_ for id_, each in reversed(listed.items()) if is_failure(each.verdicts[0])
    }
    return lambda id_: id_ in firsts.values() or zlib.crc32(id_.encode()) % ONE_IN == 0
