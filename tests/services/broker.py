"""One real Apache Kafka node on loopback, with plain, TLS and SASL listeners."""

import socket
import subprocess
from pathlib import Path

from kafka import KafkaAdminClient, KafkaProducer

from tests.harness.process import free_port, wait_for

JARS = Path(__file__).parents[2] / ".services" / "kafka"
USERNAME, PASSWORD = "reader", "only-for-this-test"

_SECURITY = "org.apache.kafka.common.security"
_PROTOCOLS = {
    "PLAIN": "PLAINTEXT",
    "TLS": "SSL",
    "SASL": "SASL_PLAINTEXT",
    "BOTH": "SASL_SSL",
    "CONTROLLER": "PLAINTEXT",
}


class Broker:
    def __init__(self, folder):
        assert list(JARS.glob("kafka_*.jar")), "Kafka is not installed: run `make test-services`"
        self._folder = folder
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in _PROTOCOLS}
        self.address = self.addresses["PLAIN"]
        self.certificate, self.key = folder / "certificate.pem", folder / "key.pem"
        self._process = None
        self._make_certificate()
        self._configure()
        scram = f"SCRAM-SHA-512=[name={USERNAME},password={PASSWORD}]"
        formatting = ["format", "-t", "c2lkZXNjb3JlLXRlc3RzIQ", "-S", scram, "-c", self._properties]
        assert self._java("kafka.tools.StorageTool", *formatting).wait() == 0, self._log()

    def start(self):
        self._process = self._java("kafka.Kafka", self._properties)
        wait_for(self._is_listening, 120)
        return self

    def stop(self):
        self._process.kill()
        self._process.wait()

    def admin(self):
        return KafkaAdminClient(bootstrap_servers=self.address)

    def create(self, *topics, partitions=3):
        with self.admin() as admin:
            layout = {"num_partitions": partitions, "replication_factor": 1}
            admin.create_topics(dict.fromkeys(topics, layout), wait_for_metadata=True)

    def produce(self, topic, values, *, compression=None, **record):
        producer = KafkaProducer(bootstrap_servers=self.address, compression_type=compression)
        for sent in [producer.send(topic, value, **record) for value in values]:
            sent.get(60)
        producer.close()

    def committed(self, group):
        """The sum of the group's offsets."""
        with self.admin() as admin:
            offsets = admin.list_group_offsets(group)[group]
        return sum(max(0, each.offset) for each in offsets.values())

    def _make_certificate(self):
        """It is its own authority, and serves the broker and its clients alike."""
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1"
        names = ["-addext", "subjectAltName=IP:127.0.0.1"]
        files = ["-keyout", self.key, "-out", self.certificate]
        subprocess.run([*request.split(), *names, *files], check=True, capture_output=True)
        (self._folder / "both.pem").write_text(self.key.read_text() + self.certificate.read_text())

    def _configure(self):
        plain = f'{_SECURITY}.plain.PlainLoginModule required user_{USERNAME}="{PASSWORD}";'
        scram = f"{_SECURITY}.scram.ScramLoginModule required;"
        properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{self.addresses['CONTROLLER']}",
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "PLAIN",
            "listeners": ",".join(f"{name}://{at}" for name, at in self.addresses.items()),
            "listener.security.protocol.map": ",".join(map(":".join, _PROTOCOLS.items())),
            "log.dirs": self._folder / "logs",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self._folder / "both.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.certificate,
            "listener.name.tls.ssl.client.auth": "required",
            "listener.name.sasl.sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl.plain.sasl.jaas.config": plain,
            "listener.name.both.sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.both.scram-sha-512.sasl.jaas.config": scram,
        }
        self._properties = self._folder / "server.properties"
        self._properties.write_text("".join(f"{k}={v}\n" for k, v in properties.items()))

    def _java(self, *arguments):
        command = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", f"{JARS}/*", *arguments]
        with (self._folder / "log").open("ab") as log:
            return subprocess.Popen(command, stdout=log, stderr=log, cwd=self._folder)

    def _is_listening(self):
        assert self._process.poll() is None, self._log()
        host, port = self.address.split(":")
        with socket.socket() as probe:
            return probe.connect_ex((host, int(port))) == 0

    def _log(self):
        return (self._folder / "log").read_text()[-3000:]
