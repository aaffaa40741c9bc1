"""Checks a cloud-config against cloud-init's schema. Usage: cloud_config.py FILE"""

import sys

import jsonschema
import yaml
from cloudinit.config.schema import get_schema

schema = get_schema()
with open(sys.argv[1], encoding="utf-8") as text:
    config = yaml.safe_load(text)

faults = [error.message for error in jsonschema.Draft4Validator(schema).iter_errors(config)]
# The schema itself lets any top-level key through.
modules = schema["$defs"].values()
faults += [
    f"{key} is not a key of any module"
    for key in config
    if not any(key in module.get("properties", {}) for module in modules)
]
if faults:
    sys.exit("\n".join(faults))
