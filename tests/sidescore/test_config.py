import pytest

from sampler.errors import UserError
from sidescore.config import load_config


@pytest.fixture
def load(tmp_path):
    def loaded(text="", **variables):
        (tmp_path / "c.yaml").write_text(text)
        return load_config(tmp_path / "c.yaml", {f"SIDESCORE_{k}": v for k, v in variables.items()})

    return loaded


def test_variables_override_the_file(load):
    config = load(
        "sampling: {rate: 0.1, cpu_budget: 2}\nstore:\n",
        SAMPLING__RATE="0.5",
        STORE_TEXT_DAYS="3",
        KAFKA__BROKERS="a:9092, b:9092",
        KAFKA__TLS="true",
        KAFKA__SASL__USERNAME="007",
        KAFKA__SASL__PASSWORD="{hunter2",
        SLICES="{tenant: tenant.id}",
        PORT="tcp://10.0.0.1:4318",
    )
    assert (config.sampling.rate, config.sampling.cpu_budget, config.store.text_days) == (0.5, 2, 3)
    options = config.kafka.client_options()
    assert options["bootstrap_servers"] == ["a:9092", "b:9092"]
    assert (options["security_protocol"], options["sasl_plain_username"]) == ("SASL_SSL", "007")
    assert {"tenant", "model"} <= set(config.slices.root)
    assert "hunter2" not in repr(config)


def test_paths_start_at_the_config_file(load, tmp_path):
    (tmp_path / "ca.pem").touch()
    assert (
        load("kafka: {brokers: a:1, tls: {ca_file: ca.pem}}").kafka.tls.ca_file
        == tmp_path / "ca.pem"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sampeling: {rate: 1}", "unknown key sampeling (did you mean sampling?)"),
        ("kafka: {brokers: [a], topic: x}", "unknown key kafka.topic (did you mean topics?)"),
        ("sampling: {rate: 10%}", "sampling.rate: should be auto or a number from 0 to 1"),
        ("sampling: 0.1", "sampling: should be a valid dictionary"),
        ("sampling: {slices: {tenant: {a: 1}}}", "sampling.slices: tenant is not one of"),
        ("slices: {size: '@size'}", "slices.size.0: should be an attribute, @model"),
        ("server: {http: 4318}", "server.http: should be HOST:PORT"),
        ("golden: {scorers: [faithfullness]}", "golden.scorers: faithfullness is not one of"),
        ("kafka: {topics: [a]}", "kafka.brokers: field required"),
        ("store: {}\nstore: {}", "line 2: store is set twice"),
        ("store:\n\ttext_days: 1", "line 2: found character"),
        ("store: 2027-13-45", "is not valid YAML: month"),
        ("slices: {tenant: ''}", "slices.tenant.0: string should have at least 1"),
        ("- store", "should hold sections"),
    ],
)
def test_a_mistake_gives_one_clear_line(load, text, message):
    with pytest.raises(UserError) as raised:
        load(text)
    assert message in str(raised.value)
    assert "c.yaml" in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_mistake_in_a_variable_names_the_variable(load):
    with pytest.raises(UserError, match=r"^SIDESCORE_SAMPLING__RAET: unknown key sampling\.raet"):
        load(SAMPLING__RAET="1")
