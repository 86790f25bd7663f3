import pytest

from sampler.redaction import RedactionSettings, Redactor


@pytest.fixture(scope="session")
def redactor():
    return Redactor(RedactionSettings(), b"secret")
