import asyncio
import functools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fake_llm
import pytest
from hypothesis import settings
from toy import SCHEMA, WORDS, toy_dialogues

import slotwise
from slotwise.core.ontology import learn_ontology
from slotwise.models.folder import GENERAL

pytest_plugins = ["browsing"]

ROOT = Path(__file__).parent.parent
ARCHITECTURES = ["incremental", "guided", "dss", "luna"]

os.environ["OMP_NUM_THREADS"] = "1"  # the test models are too small to gain from more
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")

QUICK = {"encoder_rate": 2e-3, "head_rate": 2e-3, "batch_size": 8, "dev_checks": 2}
OVERFIT = {
    "incremental": {"epochs": 60, "width": 32, "layers": 1, "window": 3, "batch_size": 4},
    "guided": {"epochs": 30, "trim_endings": 0, "transcribe": 0, "misspell": 0},
    "dss": {"epochs": 40, "preliminary_encoder_rate": 2e-3, "preliminary_share": 1},
    "luna": {"epochs": 40, "slot_layers": 1, "turn_layers": 1},
}


def pytest_generate_tests(metafunc):
    if "arch" in metafunc.fixturenames:
        metafunc.parametrize("arch", ARCHITECTURES)


@pytest.fixture
def run_async():
    """`asyncio.run` on a thread, since the browser's driver keeps a loop running on this one."""
    with ThreadPoolExecutor(1) as thread:
        yield lambda coroutine: thread.submit(asyncio.run, coroutine).result()


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """A random two-layer encoder of a family, with a tokenizer for the toy domain."""

    @functools.cache
    def make(family="bert"):
        import torch
        import transformers

        folder = tmp_path_factory.mktemp(family)
        vocabulary = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *dict.fromkeys(WORDS)]
        transformers.BertTokenizer({w: n for n, w in enumerate(vocabulary)}).save_pretrained(folder)
        config = transformers.AutoConfig.for_model(
            family,
            vocab_size=len(vocabulary),
            hidden_size=32,
            embedding_size=16,
            intermediate_size=64,
            num_hidden_layers=2,
            num_attention_heads=2,
            max_position_embeddings=66,
            type_vocab_size=1 if family == "roberta" else 2,
            pad_token_id=1,
            initializer_range=0.1,
        )
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def toy_options(make_encoder):
    """The arguments of `slotwise.train` that learn the toy domain."""
    return lambda arch, **more: {
        "dev": toy_dialogues(),
        "schema": slotwise.Schema.model_validate(SCHEMA),
        "arch": arch,
        "encoder": make_encoder(),
        "settings": QUICK | OVERFIT[arch] | more,
    }


@pytest.fixture(scope="session")
def trained(tmp_path_factory, toy_options):
    """The folder of an architecture that has learnt the toy domain."""

    @functools.cache
    def folder(arch):
        out = tmp_path_factory.mktemp(arch) / "model"
        slotwise.train(toy_dialogues(), out, **toy_options(arch))
        return out

    return folder


@pytest.fixture
def untrained(make_encoder):
    """A learner with random weights."""

    def make(arch, family="bert", **changes):
        from slotwise.models.registry import Architecture

        architecture = Architecture(arch)
        ontology = learn_ontology(toy_dialogues(), slotwise.Schema.model_validate(SCHEMA))
        chosen = architecture.settings(encoder=make_encoder(family), **changes)
        return architecture.learner.from_encoder(chosen, ontology).eval()

    return make


@pytest.fixture(scope="session")
def bundled():
    return slotwise.load()


@pytest.fixture(scope="session")
def general():
    """The bundled general model, with no schema yet."""
    return slotwise.load(GENERAL)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def corpora():
    """The real corpora, which are not in the repository."""
    path = Path(os.environ.get("SLOTWISE_DATA", ROOT.parent / "shared" / "data"))
    if not path.is_dir():
        pytest.skip("set SLOTWISE_DATA to the folder of corpora")
    return path


@pytest.fixture
def cli(tmp_path):
    """Runs the command in the test's folder. No outcome may show a traceback."""

    def run(*arguments, stdin=None, fails=False):
        command = [sys.executable, "-m", "slotwise", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=tmp_path)
        assert "Traceback" not in done.stderr, done.stderr
        assert bool(done.returncode) == fails, done.stderr
        return done

    return run


@pytest.fixture
def llm_server(monkeypatch):
    """A stand-in for an LLM's server. No key or address of the real environment is in reach."""
    for name in "OPENAI_API_KEY", "SLOTWISE_LLM_API_KEY":
        monkeypatch.delenv(name, raising=False)
    with fake_llm.serving() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server
