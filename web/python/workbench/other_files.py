"""Files that people bring, which hold no tensors that the workbench reads."""

import re
from pathlib import PurePath

_TO_CONVERT = "Convert it to .ms with MindSpore Lite's converter."
_TO_EXPORT = "Save its tensors as .npz or .safetensors."
# What to say, the extensions, and how such a file starts.
_KINDS = [
    (
        f"an ONNX model, and the workbench opens only .ms models. {_TO_CONVERT}",
        ".onnx .ort",
        # The IR version, then the producer's name, or a graph and its first node.
        rb"\x08[\x03-\x1f](\x12[\x02-\x40][A-Za-z][\w.-]|\x3a[\x80-\xff]{0,4}[\0-\x7f]\x0a)",
    ),
    (f"a TensorFlow Lite model. {_TO_CONVERT}", ".tflite", rb"....TFL3"),
    (f"another framework's model. {_TO_CONVERT}", ".mindir .caffemodel", None),
    (
        "a TensorFlow model or an ONNX tensor. Convert a model to .ms, or a tensor to .npy.",
        ".pb",
        None,
    ),
    (
        f"a checkpoint or a pickle. {_TO_EXPORT}",
        ".pt .pth .ckpt .pkl .pickle",
        rb"PK\x03\x04.{26}[ -~]*/data\.pkl",
    ),
    (f"an HDF5 file. {_TO_EXPORT}", ".h5 .hdf5", rb"\x89HDF\r\n"),
    (f"a GGUF file. {_TO_EXPORT}", ".gguf", rb"GGUF.\0\0\0"),
    ("an archive. Unpack it first.", ".zip .gz .tgz .bz2 .xz .7z .rar .tar", rb"\x1f\x8b\x08"),
    ("a PDF document.", ".pdf", rb"%PDF-"),
    ("an office document.", ".docx .xlsx .pptx .ods .odt", None),
    ("sound or video.", ".wav .mp3 .flac .ogg .mp4 .mov .webm", rb"RIFF....WAVE"),
    (
        "a Git LFS pointer, not the file itself. Fetch that with git lfs pull.",
        "",
        rb"version https://git-lfs",
    ),
    ("a web page. If it was a download, fetch it again.", ".html", rb"(?i)\s*<(!doctype )?html"),
]
_TEXT = (
    "text. Class names go in the Model tool, after a run. "
    "To read numbers, paste them into the Python editor."
)
# Only UTF-8 is known by its content.
_TEXT_EXTENSIONS = ".txt .csv .tsv .json .md .log .names .labels .yaml .yml .xml .cfg .ini .py"
_HEAD_BYTES = 2**16


def other_kind(data: bytearray, filename: str) -> str | None:
    """What the file is and what to do with it, in words that follow "it is"."""
    head, extension = data[:_HEAD_BYTES], PurePath(filename).suffix.lower()
    for words, extensions, start in _KINDS:
        if extension in extensions.split() or (start and re.match(start, head, re.DOTALL)):
            return words
    return _TEXT if extension in _TEXT_EXTENSIONS.split() or _is_text(head) else None


def _is_text(head: bytearray) -> bool:
    # The last character may be cut in two. Pixels of one grey are letters too, but form no words.
    text = head.decode(errors="replace")
    has_controls = re.search(r"[\0-\x08\x0e-\x1f\x7f\ufffd]", text[:-1])
    return not has_controls and bool(re.search(r"\w[\s,]", text))
