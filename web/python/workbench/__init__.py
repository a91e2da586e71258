"""What the workbench's page calls. Keys of results are spelled as JavaScript reads them."""

from .comparison import compare, measure_gap
from .layers import compare_runs, expose_model, pack_layers, shared_inputs
from .library import close_source, is_open, open_source
from .listing import describe_source, quant_rows
from .model_io import blank_input, given_input, image_options, open_input, pack_run
from .outputs import describe_vector
from .planes import default_view, picture, value_at, value_window
from .saving import pack_image, save_onnx, save_tensors
from .summary import summarise
from .user_code import run_code

__all__ = [
    "blank_input",
    "close_source",
    "compare",
    "compare_runs",
    "default_view",
    "describe_source",
    "describe_vector",
    "expose_model",
    "given_input",
    "image_options",
    "is_open",
    "measure_gap",
    "open_input",
    "open_source",
    "pack_image",
    "pack_layers",
    "pack_run",
    "picture",
    "quant_rows",
    "run_code",
    "save_onnx",
    "save_tensors",
    "shared_inputs",
    "summarise",
    "value_at",
    "value_window",
]
