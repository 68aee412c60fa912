"""A stand-in for a model's logits, and every back end's way of decoding with it."""

import sys
from types import SimpleNamespace

import numpy as np
import torch

from harness.models.local.engine import Engine, Pace
from harness.models.local.padded import PaddedEngine
from harness.models.local.row import Layout
from harness.models.local.service import Service
from harness.models.vllm import VllmModel
from harness.models.vllm import engine as vllm_engine
from tests.models import fake_vllm

PATHS = ["batched", "speculative", "plain", "vllm"]


class Writer:
    """`rule` maps the text so far to the scores of some tokens' texts. Other tokens are far less likely."""

    device = torch.device("cpu")

    def __init__(self, template, rule, capacity=4000):
        self.template, self.rule, self.capacity = template, rule, capacity
        self.slots = np.full(capacity, -1, np.int32)
        self.rows = []  # in each step of the batched engine
        self._ids = {template.tokenizer.decode([token]): token for token in range(len(template.tokenizer))}

    def logits(self, tokens):
        scores = torch.full((len(self.template.tokenizer),), -40.0)
        for text, score in self.rule(self.template.tokenizer.decode(list(tokens))).items():
            scores[self._ids[text]] = score
        return scores

    def batch(self, pieces):
        self.rows.append(len(pieces))
        for piece in pieces:
            self.slots[piece.slots[-len(piece.tokens) :]] = piece.tokens
        ends = [range(len(piece.slots) - piece.logits + 1, len(piece.slots) + 1) for piece in pieces]
        rows = [self.logits(self.slots[p.slots[:end]]) for p, own in zip(pieces, ends, strict=True) for end in own]
        return torch.stack(rows) if rows else torch.empty(0)

    def __call__(self, input_ids, **_):
        return SimpleNamespace(logits=self.logits(input_ids[0].tolist())[None, None])

    def serve(self, path, monkeypatch=None):
        """Something with a `generate`."""
        if path == "plain":
            return Service(PaddedEngine(self, 1, 0), self.template)
        if path != "vllm":
            pace = Pace(512, 50 if path == "speculative" else 0)
            return Service(Engine(self.batch, Layout(self.capacity), 64, pace), self.template)
        for name in fake_vllm.MODULES:
            monkeypatch.setitem(sys.modules, name, fake_vllm)
        engine = vllm_engine.Engine(VllmModel("fake"), {})
        engine._template, engine._llm = self.template, fake_vllm.AsyncLLM(self.logits, len(self.template.tokenizer))
        return engine
