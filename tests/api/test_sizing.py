import pytest

import capledger
from capledger import InputError
from support import TWO_QUEUES, conf_file

CLUSTER = ["memory=100Gi,vcores=40"]


def minimum(result, queue, partition=""):
    return result.figures["queues"][queue]["capacities"][partition]["effectiveMinResource"]


@pytest.mark.parametrize(
    ("a", "b", "legacy"),
    [
        ("25", "75", "true"),
        ("1w", "3w", "true"),
        ("[memory=25600,vcores=10]", "[memory=76800,vcores=30]", "true"),
        ("[memory=25600,vcores=25%]", "1w", "false"),
    ],
)
def test_a_quarter_is_a_quarter_in_every_mode(tmp_path, a, b, legacy):
    keys = {"root.a.capacity": a, "root.b.capacity": b, "legacy-queue-mode.enabled": legacy}
    result = capledger.capacities(conf_file(tmp_path / "c.xml", TWO_QUEUES | keys), cluster=CLUSTER)
    assert minimum(result, "root.a") == {"memory": 25600, "vCores": 10}
    assert minimum(result, "root.b") == {"memory": 76800, "vCores": 30}


def test_each_label_has_its_own_size(tmp_path):
    on_gpu = {f"{queue}.accessible-node-labels.gpu.capacity": "100" for queue in ("root", "root.a")}
    conf = conf_file(tmp_path / "c.xml", TWO_QUEUES | on_gpu)
    result = capledger.capacities(conf, cluster=[*CLUSTER, "gpu:memory=8192,vcores=4"])
    assert minimum(result, "root.a", "gpu") == {"memory": 8192, "vCores": 4}


def test_a_refusal_names_the_key(tmp_path):
    conf = conf_file(tmp_path / "c.xml", TWO_QUEUES | {"root.b.capacity": "40"})
    refusal = capledger.capacities(conf).refusal
    assert refusal.key == "yarn.scheduler.capacity.root.a.capacity"
    assert "add up to 90" in refusal.cause


def test_a_refresh_can_fail_where_a_restart_works(tmp_path):
    old = conf_file(tmp_path / "old.xml", TWO_QUEUES)
    new = conf_file(tmp_path / "new.xml", {"root.queues": "a", "root.a.capacity": "100"})
    assert capledger.capacities(new).refusal is None
    assert "STOPPED first" in capledger.capacities(new, refreshing=old).refusal.cause


def test_two_configurations_are_compared_with_no_log(tmp_path):
    old = conf_file(tmp_path / "old.xml", TWO_QUEUES)
    new = conf_file(
        tmp_path / "new.xml", TWO_QUEUES | {"root.a.capacity": "25", "root.b.capacity": "75"}
    )
    diff = capledger.diff(old, to=[new], cluster=CLUSTER)
    sides = {one.figure: (one.left, one.right) for one in diff.differences}
    assert sides['queues["root.a"].capacities[""].effectiveMinResource.memory'] == (51200, 25600)
    assert capledger.diff(conf=[old], to_conf=[new], cluster=CLUSTER) == diff


def test_a_cluster_without_vcores_is_refused(tmp_path):
    with pytest.raises(InputError, match="vcores=N"):
        capledger.capacities(conf_file(tmp_path / "c.xml", TWO_QUEUES), cluster=["memory=1024"])


def test_a_custom_resource_needs_the_dominant_calculator(tmp_path):
    conf = conf_file(tmp_path / "c.xml", TWO_QUEUES)
    result = capledger.capacities(conf, cluster=["memory=8192,vcores=8,yarn.io/gpu=2"])
    assert result.refusal.key.endswith("resource-calculator")
