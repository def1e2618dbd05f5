"""ORT_DISABLE_TELEMETRY is set whenever onnxruntime reads it, and does not remain in the caller's environment."""

import importlib.abc
import importlib.util
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from graphmem.inference.onnx_cache import ensure_onnx_export

VARIABLE_NAME = "ORT_DISABLE_TELEMETRY"


class StubOnnxruntimeImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Provides an empty `onnxruntime` module, and records the variable's value at each import."""

    def __init__(self):
        self.values_at_import = []
        self.import_error = None

    def find_spec(self, name, path, target=None):
        return importlib.util.spec_from_loader(name, self) if name == "onnxruntime" else None

    def exec_module(self, module):
        self.values_at_import.append(os.environ.get(VARIABLE_NAME))
        if self.import_error:
            raise self.import_error


@pytest.fixture
def stub_importer(monkeypatch):
    importer = StubOnnxruntimeImporter()
    monkeypatch.setattr(sys, "meta_path", [importer, *sys.meta_path])
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    yield importer
    sys.modules.pop("onnxruntime", None)


def execute_onnx_model_module():
    """Run the module's top-level code without adding the module to `sys.modules`."""
    runpy.run_path(importlib.util.find_spec("graphmem.inference.onnx_model").origin)


def test_variable_is_set_only_during_import(stub_importer, monkeypatch):
    monkeypatch.delenv(VARIABLE_NAME, raising=False)

    execute_onnx_model_module()

    assert stub_importer.values_at_import == ["1"]
    assert VARIABLE_NAME not in os.environ


def test_variable_is_removed_after_failed_import(stub_importer, monkeypatch):
    monkeypatch.delenv(VARIABLE_NAME, raising=False)
    stub_importer.import_error = ImportError("broken installation")

    with pytest.raises(ImportError, match="broken installation"):
        execute_onnx_model_module()

    assert VARIABLE_NAME not in os.environ


def test_import_preserves_value_set_by_user(stub_importer, monkeypatch):
    monkeypatch.setenv(VARIABLE_NAME, "true")

    execute_onnx_model_module()

    assert stub_importer.values_at_import == ["true"]
    assert os.environ[VARIABLE_NAME] == "true"


def test_variable_is_set_for_export_subprocess_but_not_for_caller(tmp_path, monkeypatch):
    subprocess_environments = []

    def run_fake_export(command, *, env, **_):
        subprocess_environments.append(env)
        Path(command[-1], "manifest.json").write_text(json.dumps({"exported": True}))
        return subprocess.CompletedProcess(command, returncode=0)

    monkeypatch.delenv(VARIABLE_NAME, raising=False)
    monkeypatch.setattr("graphmem.inference.onnx_cache.subprocess.run", run_fake_export)

    ensure_onnx_export("example/model", tmp_path, "embedding")

    [environment] = subprocess_environments
    assert environment[VARIABLE_NAME] == "1"
    assert environment["HF_HUB_DISABLE_TELEMETRY"] == "1"
    assert VARIABLE_NAME not in os.environ
