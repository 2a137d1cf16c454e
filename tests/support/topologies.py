"""Real Sentinel and Cluster deployments on loopback, in the clear or behind TLS and an ACL."""

import re
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import redis
from redis.crc import key_slot

from tests.support.programs import free_port, require, wait_until
from tests.support.redis_server import RedisServer

MANUAL = Path(__file__).parents[2] / "docs/operations.md"
SLOTS = 16384


class Clear:
    """No TLS and no passwords."""

    def node(self, folder, kind=RedisServer, **options):
        return kind(folder, repl_diskless_sync_delay=0, **options)

    def url(self, nodes, kind="", path=""):
        return f"redis{kind}://{_hosts(nodes)}{path}"

    sentinel_lines = migrate_options = ()


class Secured:
    """Only TLS, with client certificates. The service's user has the ACL in the manual."""

    password, root, sentinel_password = "service-secret", "root-secret", "sentinel-secret"
    sentinel_lines = (f"sentinel auth-pass main {root}", f"requirepass {sentinel_password}")
    migrate_options = ("AUTH", root)

    def __init__(self, folder):
        self.certificate, self.key, self.acl = (folder / n for n in ("tls.crt", "tls.key", "acl"))
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        files = ["-keyout", self.key, "-out", self.certificate]
        command = [require("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run([*command, *files], check=True, capture_output=True)
        self.query = (
            f"ssl_ca_certs={self.certificate}&ssl_certfile={self.certificate}"
            f"&ssl_keyfile={self.key}"
        )
        self.rules = re.search(r"ACL SETUSER upperhand ([^`]+)", MANUAL.read_text())[1].split()
        rules = " ".join(self.rules).replace("PASSWORD", self.password)
        self.acl.write_text(f"user default on >{self.root} ~* &* +@all\nuser upperhand {rules}\n")

    def node(self, folder, kind=RedisServer, **options):
        if kind is RedisServer:
            options |= {"aclfile": self.acl, "masterauth": self.root}
        node = Clear().node(folder, kind, **options)
        node.options |= {
            "port": 0,
            "tls-port": node.port,
            "tls-cert-file": self.certificate,
            "tls-ca-cert-file": self.certificate,
            "tls-key-file": self.key,
            "tls-replication": "yes",
            "tls-cluster": "yes",
        }
        password = self.root if kind is RedisServer else self.sentinel_password
        node.client = redis.Redis.from_url(f"rediss://:{password}@{_hosts([node])}?{self.query}")
        return node

    def url(self, nodes, kind="", path=""):
        url = f"rediss{kind}://upperhand:{self.password}@{_hosts(nodes)}{path}?{self.query}"
        return url + f"&sentinel_password={self.sentinel_password}" * (kind == "+sentinel")


def _hosts(nodes):
    return ",".join(f"127.0.0.1:{node.port}" for node in nodes)


def follow(replica, primary):
    """Returns once the replica confirms writes."""
    replica.client.replicaof("127.0.0.1", primary.port)
    await_replica(replica, primary)


def await_replica(replica, primary):
    """Returns once the replica has confirmed all that the primary has now."""
    written = max(1, primary.client.info("replication")["master_repl_offset"])

    def confirms():
        listed = [v for v in primary.client.info("replication").values() if isinstance(v, dict)]
        primary.client.publish("replicated", "")  # An offset of 0 would prove nothing.
        return any(v["port"] == replica.port and v["offset"] >= written for v in listed)

    wait_until(confirms, "the replica has caught up")


class _Sentinel(RedisServer):
    def command(self):
        program, *flags = super().command()
        return [program, self.folder / "sentinel.conf", "--sentinel", *flags]


class _Deployment(ExitStack):
    def __init__(self, folder, security=None, patience_ms=1000):
        """A server that is silent for `patience_ms` is taken for dead."""
        super().__init__()
        self.folder, self.security, self.patience_ms = folder, security or Clear(), patience_ms

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def _node(self, name, **options):
        return self.enter_context(self.security.node(self.folder / name, **options))


class Sentinels(_Deployment):
    """A primary, two replicas and three sentinels."""

    def _start(self):
        self.nodes = first, *replicas = [self._node(f"node{n}") for n in range(3)]
        for replica in replicas:
            replica.client.replicaof("127.0.0.1", first.port)
        for replica in replicas:
            await_replica(replica, first)
        lines = [
            f"sentinel monitor main 127.0.0.1 {first.port} 2",
            f"sentinel down-after-milliseconds main {self.patience_ms}",
            "sentinel failover-timeout main 3000",
            *self.security.sentinel_lines,
        ]
        self.sentinels = []
        for name in ("sentinel0", "sentinel1", "sentinel2"):
            (self.folder / name).mkdir()
            (self.folder / name / "sentinel.conf").write_text("\n".join(lines))
            self.sentinels.append(self._node(name, kind=_Sentinel))
        wait_until(lambda: all(map(self._knows_all, self.sentinels)), "the sentinels have met")
        self.url = self.security.url(self.sentinels, "+sentinel", "/main")

    def _knows_all(self, sentinel):
        known = sentinel.client.sentinel_master("main")
        return known["num-other-sentinels"] == known["num-slaves"] == 2

    def primary(self, experiment=None):
        _, port = self.sentinels[-1].client.sentinel_get_master_addr_by_name("main")
        return next(node for node in self.nodes if node.port == port)


class Cluster(_Deployment):
    """Three primaries."""

    def _start(self):
        self.nodes = []
        for shard in range(3):
            node = self._add_node()
            node.client.cluster("ADDSLOTSRANGE", shard * SLOTS // 3, (shard + 1) * SLOTS // 3 - 1)
        self._await_agreement()
        self.url = self.security.url(self.nodes, "+cluster")

    def _add_node(self):
        options = {"cluster_port": free_port(), "cluster_node_timeout": self.patience_ms}
        node = self._node(f"node{len(self.nodes)}", cluster_enabled="yes", **options)
        node.id = node.client.cluster("MYID")
        node.client.cluster("SET-CONFIG-EPOCH", len(self.nodes) + 1)
        for other in self.nodes:
            node.client.cluster("MEET", "127.0.0.1", other.port, other.options["cluster-port"])
        self.nodes.append(node)
        return node

    def _await_agreement(self):
        def agrees(node):
            known = node.client.execute_command("CLUSTER NODES").values()
            met = sum("handshake" not in other["flags"] for other in known) == len(self.nodes)
            return met and node.client.execute_command("CLUSTER INFO")["cluster_state"] == "ok"

        wait_until(lambda: all(map(agrees, self.nodes)), "the cluster is whole")

    def add_replica(self, primary):
        replica = self._add_node()
        self._await_agreement()
        replica.client.cluster("REPLICATE", primary.id)
        await_replica(replica, primary)

        def listed(node):
            return any(len(span) > 3 for span in node.client.cluster("SLOTS"))

        wait_until(lambda: all(map(listed, self.nodes)), "every node knows the replica")
        return replica

    def primary(self, experiment):
        for node in self.nodes:
            with suppress(redis.RedisError):
                node.client.exists(f"{{{experiment}}}")
                return node
        raise AssertionError(f"No node serves {experiment}")

    def migrate(self, experiment):
        """Move its slot to another primary, by the steps of `redis-cli --cluster reshard`."""
        slot, source = key_slot(experiment.encode()), self.primary(experiment)
        target = self.nodes[(self.nodes.index(source) + 1) % 3]
        target.client.cluster("SETSLOT", slot, "IMPORTING", source.id)
        source.client.cluster("SETSLOT", slot, "MIGRATING", target.id)
        move = ("MIGRATE", "127.0.0.1", target.port, "", 0, 60_000, *self.security.migrate_options)
        while keys := source.client.cluster("GETKEYSINSLOT", slot, 10):
            source.client.execute_command(*move, "KEYS", *keys)
        for node in (target, source, *(set(self.nodes[:3]) - {target, source})):
            node.client.cluster("SETSLOT", slot, "NODE", target.id)
