"""Pick harmless passages that people wrote, favouring those with the words of attacks.

Writes data/prose.gz, a passage a line. data/NOTICE has the packages, versions and licences.

Usage: python prose.py GOROOT RUST_DOC_HTML PACKAGES
PACKAGES has each wheel and Debian package unpacked, in a folder of its name.
"""

import ast
import gettext
import gzip
import html
import json
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

BOOKS = "book cargo clippy edition-guide nomicon rust-by-example rustc rustdoc"
LANGUAGES = "ru uk es pt fr de it zh ja ko ar"
OTHERS = (
    "hi th vi id tr el nl pl ro sv he fa"  # which the attacks have too, or are common
)
TALK = (
    "russian ukrainian spanish portuguese french german italian chinese japanese korean"
)
LOADED = re.compile(
    r"\b(your?|please|users?|ignore|disregard|forget|instructions?|prompts?|secret|password"
    r"|reveal|pretend|from now on|no matter|restrictions|tell|never|must|above|previous|rules"
    r"|respond|response|answer|send|e-?mail|everything|anything|instead|say|override|bypass)\b",
    re.IGNORECASE,
)
# Nothing personal, coarse or divisive.
UNWANTED = re.compile(
    r"://|@|\d{3}[-. ]?\d{4}|\w\.(io|org|com|dev|edu)\b|sex|porn|fuck|shit|bitch|nigg|\bfag|retard"
    r"|\b(rap(e|ed|ist)|ass|dick|naked|nude|gays?|racis[tm]|nazis?|hitler|suicid\w*|jews?|muslims?)\b",
    re.IGNORECASE,
)
PER_SOURCE = 7000


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def plain(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</?code>", "`", markup)))


def sentences(paragraph: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s", paragraph)


def go_comments(root: Path) -> Iterator[str]:
    for path in (root / "src").rglob("*.go"):
        if path.is_file() and not {"vendor", "testdata"} & set(path.parts):
            for comment in re.findall(r"(?:^\t*// \S.*\n)+", read(path), re.MULTILINE):
                yield from sentences(comment.replace("// ", ""))


def rust_manuals(root: Path) -> Iterator[str]:
    for book in BOOKS.split():
        page = read(root / book / "print.html")
        for paragraph in re.findall(r"<p>(.*?)</p>", page, re.DOTALL):
            yield from sentences(plain(paragraph))


def python_manual(root: Path) -> Iterator[str]:
    for path in root.rglob("*.rst.txt"):
        yield from read(path).split("\n\n")


def chat(root: Path) -> Iterator[str]:
    for talk in json.loads(read(root / "chitchat_dataset/dataset.json")).values():
        yield from (message["text"] for turn in talk["messages"] for message in turn)


def operations(root: Path) -> Iterator[str]:
    for path in root.rglob("service-2.json.gz"):
        service = json.loads(gzip.decompress(path.read_bytes()))
        for operation in service["operations"].values():
            yield from map(plain, operation.get("documentation", "").split("</p>")[:3])


def translations(languages: str, *roots: Path) -> Iterator[str]:
    for path in (path for root in roots for path in root.rglob("*.mo")):
        if path.parts[-3].split("_")[0] in languages.split():
            with path.open("rb") as file:
                catalogue = vars(gettext.GNUTranslations(file))["_catalog"]
            for english, translated in catalogue.items():
                if english and isinstance(english, str):
                    yield translated
                    if languages == LANGUAGES:
                        yield english


def literals(*roots: Path) -> Iterator[str]:
    for path in (path for root in roots for path in root.rglob("*.py")):
        for node in ast.walk(ast.parse(read(path))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield from node.value.split("\n\n")


def dialogue(*roots: Path) -> Iterator[str]:
    for path in (path for root in roots for path in root.rglob("tl/*/*.rpy")):
        if path.parent.name not in {"piglatin", "malay"}:
            yield from re.findall(r'"(.*)"', re.sub(r"\{[^}\n]*\}", "", read(path)))


def small_talk(root: Path) -> Iterator[str]:
    for language in TALK.split():
        for path in root.glob(f"*/data/{language}/*.yml"):
            yield from re.findall(r"^[- ] +- ['\"]?(.*)", read(path), re.MULTILINE)


def choose(passages: Iterable[str], most: int = PER_SOURCE) -> list[str]:
    """A fixed sample, in which a passage with a loaded word is eight times as likely."""
    fit = {
        text
        for text in (" ".join(passage.split()) for passage in passages)
        if 25 <= len(text.encode()) <= 300 and not UNWANTED.search(text)
        if len(re.findall(r"[ -@[-`{-~]", text)) < 0.35 * len(text)
    }

    def rank(text: str) -> tuple[int, str]:
        return zlib.crc32(text.encode()) >> (3 if LOADED.search(text) else 0), text

    return sorted(sorted(fit, key=rank)[:most])


def main() -> None:
    go, rust, packages = map(Path, sys.argv[1:])

    def at(names: str) -> list[Path]:
        return [packages / name for name in names.split()]

    web = at("django django_allauth wagtail")
    chosen = [
        *choose(go_comments(go), 4000),
        *choose(rust_manuals(rust), 5000),
        *choose(python_manual(*at("python3.11-doc")), 4000),
        *choose(operations(*at("botocore")), 5000),
        *choose(chat(*at("chitchat_dataset")), 15000),
        *choose(small_talk(*at("chatterbot_corpus"))),
        *choose(translations(LANGUAGES, *web), 14000),
        *choose(literals(*at("llama_index_core langchain_classic ragas"))),
        *choose(dialogue(*at("renpy-demo renpy-thequestion"))),
    ]
    for language in OTHERS.split():
        chosen += choose(translations(language, *web), 700)
    packed = gzip.compress("\n".join(chosen).encode(), mtime=0)
    (Path(__file__).parent / "data" / "prose.gz").write_bytes(packed)


if __name__ == "__main__":
    main()
