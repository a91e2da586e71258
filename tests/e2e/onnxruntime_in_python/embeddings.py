"""Sentence embeddings with all-MiniLM-L6-v2, as one would write them on a desktop."""

import json
import re
from pathlib import Path

import numpy as np
import onnxruntime

HERE = Path(__file__).parent
VOCABULARY = json.loads((HERE / "tokenizer.json").read_text("utf-8"))["model"]["vocab"]
SESSION = onnxruntime.InferenceSession(HERE / "model.onnx")


def pieces(word, prefix=""):
    for end in range(len(word), 0, -1):
        if prefix + word[:end] in VOCABULARY:
            return [prefix + word[:end], *pieces(word[end:], "##")]
    return ["[UNK]"] if word else []


def tokens(sentence):
    words = re.findall(r"\w+|[^\w\s]", sentence.lower())
    found = ["[CLS]", *(piece for word in words for piece in pieces(word)), "[SEP]"]
    return [VOCABULARY[piece] for piece in found]


def embed(sentences):
    rows = [tokens(sentence) for sentence in sentences]
    ids = np.array([row + [0] * (max(map(len, rows)) - len(row)) for row in rows])
    mask = (ids != 0).astype(int)
    feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
    states = SESSION.run(None, feed)[0]
    means = (states * mask[..., None]).sum(axis=1) / mask.sum(axis=1, keepdims=True)
    return (means / np.linalg.norm(means, axis=1, keepdims=True)).astype(np.float32)
