"""Each name here is released for good, so a new one is a decision and none may go."""

import inspect

import pytest

import mstensor
from mstensor import ops, testing, tizen
from tests.paths import DATA


def public(owner):
    return " ".join(sorted(name for name in dir(owner) if not name.startswith("_")))


def test_modules():
    assert " ".join(sorted(mstensor.__all__)) == (
        "DataType Format FormatError ModelFile QuantParam Tensor TensorRecord ops "
        "read tizen to_onnx write"
    )
    assert all(getattr(mstensor, name) for name in mstensor.__all__)
    assert testing.__all__ == ["CannotCheck", "assert_same"]
    assert " ".join(sorted(tizen.__all__)) == (
        "AbortError InvalidValuesError TensorRawData TensorsData TensorsInfo TypeMismatchError"
    )


@pytest.mark.parametrize(
    ("owner", "names"),
    [
        (
            mstensor.Tensor,
            (
                "byte_strides clone data_size device dtype element_num equals format "
                "from_buffer get_data item_size name numpy quant_axis quant_params set_data "
                "shape strides zeros"
            ),
        ),
        (
            mstensor.TensorRecord,
            (
                "data data_type dims format from_bytes from_tensor name node_type "
                "quant_params to_bytes to_tensor"
            ),
        ),
        (
            mstensor.ModelFile(DATA / "models" / "mlp_fp32.ms"),
            "inputs name nodes outputs subgraph_count tensors version",
        ),
        (
            tizen.TensorsInfo,
            (
                "add_tensor_info add_tensor_info_like clone count dispose equals "
                "get_dimensions get_tensor_name get_tensor_size get_tensor_type "
                "get_tensors_data set_dimensions set_tensor_name set_tensor_type"
            ),
        ),
        (
            tizen.TensorsData,
            (
                "count dispose get_tensor get_tensor_raw_data set_tensor set_tensor_raw_data "
                "tensors_info"
            ),
        ),
    ],
)
def test_members(owner, names):
    assert public(owner) == names


def parameters(function):
    return ", ".join(inspect.signature(function).parameters)


def test_arguments():
    functions = [
        mstensor.Tensor,
        mstensor.Tensor.zeros,
        mstensor.Tensor.from_buffer,
        mstensor.QuantParam,
        mstensor.TensorRecord,
        mstensor.ModelFile,
        mstensor.read,
        mstensor.write,
        mstensor.to_onnx,
        *(getattr(ops, name) for name in ops.__all__),
    ]
    assert {each.__name__: parameters(each) for each in functions} == {
        "Tensor": "array, name, format, quant_params, quant_axis",
        "zeros": "shape, dtype, name, format",
        "from_buffer": "buffer, shape, dtype, format, device, name",
        "QuantParam": (
            "scale, zero_point, num_bits, min, max, narrow_range, inited, var_corr, "
            "mean_corr, dst_dtype, round_type, multiplier"
        ),
        "TensorRecord": "name, data_type, dims, format, data, quant_params, node_type",
        "ModelFile": "source",
        "read": "source, filename, kind, shape, dtype",
        "write": "tensors, target, kind",
        "to_onnx": "source",
        "astype": "tensor, dtype",
        "crop": "tensor, top, left, height, width",
        "dequantize": "tensor",
        "from_sequence": "values, dtype",
        "normalize": "tensor, mean, std",
        "placement": "tensor, size, fit",
        "quantize": "tensor, quant_params, quant_axis, dtype",
        "rename": "tensor, name",
        "reshape": "tensor, shape",
        "resize": "tensor, size, resample, antialias, fit, pad",
        "to_format": "tensor, format",
        "to_tensor": "tensor, format",
        "with_format": "tensor, format",
        "with_quant_params": "tensor, quant_params, quant_axis",
    }
