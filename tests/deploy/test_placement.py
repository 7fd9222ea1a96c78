from collections import Counter

import pytest

from ops.service.placement import Placement


def homes(group):
    return [options["label_selector"]["ray.io/node-id"] for options in group]


@pytest.mark.parametrize("nodes", ["a", "ab", "abc", "abcde"])
def test_peers_share_a_node_only_when_they_must_and_the_nodes_fill_evenly(nodes):
    placement = Placement(nodes)
    groups = [homes(placement.apart(count)) for count in (4, 2, 1, 3, 2)]
    for group in groups:
        assert len(set(group)) == min(len(group), len(nodes))
    load = Counter(node for group in groups for node in group)
    assert max(load.values()) - min(load[node] for node in nodes) <= 1


def test_an_actor_whose_node_dies_avoids_its_peers_node_but_may_go_anywhere():
    for options in Placement("abcd").apart(2):
        refuges = [each["label_selector"] for each in options["fallback_strategy"]]
        assert refuges == [{"ray.io/node-id": "in(c,d)"}, {}]
