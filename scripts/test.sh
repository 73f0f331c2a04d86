#!/usr/bin/env bash
# Set up .venv for development and run the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
python3 -m venv .venv
# The tests hold the ONNX export to torch, so they run against one known torch.
.venv/bin/python -m pip install --quiet --disable-pip-version-check torch==2.13.0 --editable '.[dev]'
.venv/bin/python -m pytest "$@"
