"""Checks JSON against a JSON Schema, without quoting any of it."""

from typing import Any

import jsonschema_rs
import msgspec

NOT_JSON = "not valid JSON"


class Schema:
    def __init__(self, schema: Any) -> None:
        """Raises ValueError if it is not a schema, or refers to anything outside itself."""
        self._validator = jsonschema_rs.validator_for(schema, offline=True, validate_formats=True)

    def fault(self, text: str) -> str | None:
        """What is wrong, in the schema's own words: keys of the text could be personal data."""
        try:
            value = msgspec.json.decode(text)
        except (ValueError, RecursionError):
            return NOT_JSON
        try:
            self._validator.validate(value)
        except jsonschema_rs.ValidationError as error:
            rule = "/".join(map(str, error.schema_path))
            if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Required):
                rule += f" ({error.kind.property})"
            return f"against the schema at /{rule}"
        except ValueError:
            return "nested too deeply"
        return None
