"""Distil word clusters from a multilingual sentence encoder.

Writes data/clusters.gz: a line of hex bytes for each cluster's centre, then a
line "word cluster" for each word, commonest first. The trainer reads that file,
so this script is run only to change the vocabulary. It needs numpy, safetensors,
tokenizers 0.22 and huggingface_hub, and about four minutes of one core.

Usage: python clusters.py TRAIN.jsonl
"""

import gzip
import json
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Matrix = NDArray[np.float32]

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DATA = Path(__file__).parent / "data"
CLUSTERS, DIMENSIONS, LAYERS, HEADS = 6000, 64, 12, 12
SPACED, UNSPACED = (
    {"LATIN", "CYRILLIC", "ARABIC", "HANGUL"},
    {"CJK", "HIRAGANA", "KATAKANA"},
)


def script(word: str) -> str:
    return unicodedata.name(word[0], "?").split()[0] if word.isalpha() else ""


def listed(model: str) -> set[str]:
    text = Path(hf_hub_download(model, "vocab.txt")).read_text(encoding="utf-8")
    return {word for word in text.lower().split() if script(word) in SPACED}


def vocabulary(train: Path) -> Counter[str]:
    """Words of three tokenisers and of the training texts, each with a rough count."""
    counts: Counter[str] = Counter()
    texts = [
        json.loads(line)["text"]
        for line in train.read_text(encoding="utf-8").splitlines()
    ]
    for text in texts:
        counts.update(set(re.findall(r"[^\W\d_]{1,20}", text.lower())))
    counts = Counter({w: n for w, n in counts.items() if n >= 3})
    for path in sorted(DATA.glob("*.txt")):
        counts.update(
            re.findall(r"[^\W\d_]{1,20}", path.read_text(encoding="utf-8").lower())
        )
    counts = Counter({w: n for w, n in counts.items() if script(w) in SPACED})
    counts.update(listed("google-bert/bert-base-uncased"))
    multilingual = listed("google-bert/bert-base-multilingual-cased")
    pieces = json.loads(Path(hf_hub_download(ENCODER, "tokenizer.json")).read_bytes())
    for piece, log_chance in pieces["model"]["vocab"]:
        word = piece.lstrip("▁").lower()
        kind = script(word)
        rare_latin = kind == "LATIN" and log_chance < -12.5 and word not in multilingual
        if (kind in UNSPACED and len(word) <= 4) or (
            kind in SPACED and piece[0] == "▁" and not rare_latin
        ):
            counts[word] += 1 + int(np.exp(log_chance) * 3e6)
    return counts


def encode(ids: NDArray[np.int64], weights: dict[str, Matrix]) -> Matrix:
    """The encoder's mean-pooled output for words that have equally many pieces."""
    count, length = ids.shape

    def linear(x: Matrix, name: str) -> Matrix:
        return x @ weights[name + ".weight"].T + weights[name + ".bias"]

    def norm(x: Matrix, name: str) -> Matrix:
        x -= x.mean(1, keepdims=True)
        x /= np.sqrt((x * x).mean(1, keepdims=True) + 1e-12)
        x *= weights[name + ".LayerNorm.weight"]
        x += weights[name + ".LayerNorm.bias"]
        return x

    x = weights["embeddings.word_embeddings.weight"][ids]
    x += weights["embeddings.position_embeddings.weight"][:length]
    x += weights["embeddings.token_type_embeddings.weight"][0]
    x = norm(x.reshape(count * length, -1), "embeddings")
    for layer in (f"encoder.layer.{n}." for n in range(LAYERS)):
        q, k, v = (
            linear(x, layer + "attention.self." + part)
            .reshape(count, length, HEADS, -1)
            .swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = q @ k.swapaxes(2, 3) / q.shape[3] ** 0.5
        scores = np.exp(scores - scores.max(3, keepdims=True))
        mixed = (
            (scores / scores.sum(3, keepdims=True) @ v).swapaxes(1, 2).reshape(x.shape)
        )
        x = norm(
            x + linear(mixed, layer + "attention.output.dense"),
            layer + "attention.output",
        )
        h = linear(x, layer + "intermediate.dense")
        h *= 0.5 + 0.5 * np.tanh(h * (0.79788456 + 0.03567741 * h * h))
        x = norm(x + linear(h, layer + "output.dense"), layer + "output")
    pooled: Matrix = x.reshape(count, length, -1).mean(1)
    return pooled


def embed(words: list[str]) -> Matrix:
    weights = load_file(hf_hub_download(ENCODER, "model.safetensors"))
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.no_padding()
    ids = [tokenizer.encode(word).ids for word in words]
    by_length = defaultdict(list)
    for row, pieces in enumerate(ids):
        by_length[len(pieces)].append(row)
    vectors = np.zeros((len(words), 384), np.float32)
    for rows in by_length.values():
        for start in range(0, len(rows), 128):
            batch = rows[start : start + 128]
            vectors[batch] = encode(np.array([ids[row] for row in batch]), weights)
    return vectors


def unit(x: Matrix) -> Matrix:
    scaled: Matrix = x / (np.linalg.norm(x, axis=1, keepdims=True) + 1e-9)
    return scaled


def reduce(vectors: Matrix, weight: Matrix) -> Matrix:
    """The main axes, half whitened so that the first few do not decide every distance."""
    x = unit(vectors)
    x -= np.average(x, axis=0, weights=weight)
    spread, axes = np.linalg.eigh((x * weight[:, None]).T @ x)
    main = np.argsort(-spread)[: 2 * DIMENSIONS]
    return unit(x @ (axes[:, main] / spread[main] ** 0.25))


def cluster(x: Matrix, weight: Matrix) -> tuple[Matrix, NDArray[np.int64]]:
    """Spherical k-means, started from the commonest words that differ from each other."""
    centres, size = np.zeros((CLUSTERS, x.shape[1]), np.float32), 1
    centres[0] = x[0]
    for row in x:
        if size < CLUSTERS and (centres[:size] @ row).max() < 0.8:
            centres[size], size = row, size + 1
    for _ in range(5):
        nearest = np.concatenate(
            [(part @ centres.T).argmax(1) for part in np.array_split(x, 200)]
        )
        centres[:] = 0
        np.add.at(centres, nearest, x * weight[:, None])
        centres = unit(centres)
    return centres, nearest


def write(counts: Counter[str], words: list[str], vectors: Matrix) -> None:
    weight = np.array([counts[word] for word in words], np.float32) ** 0.5
    centres, nearest = cluster(reduce(vectors, weight), weight)
    codes = np.clip(np.rint(unit(centres[:, :DIMENSIONS]) * 200), -127, 127).astype(
        np.int8
    )
    lines = [code.tobytes().hex() for code in codes]
    lines += [f"{word} {index}" for word, index in zip(words, nearest, strict=True)]
    (DATA / "clusters.gz").write_bytes(
        gzip.compress("\n".join(lines).encode(), mtime=0)
    )


if __name__ == "__main__":
    found = vocabulary(Path(sys.argv[1]))
    ranked = sorted(found, key=lambda word: (-found[word], word))
    write(found, ranked, embed(ranked))
