"""The quick part of `make onnx-tests`."""

from tests.onnx_suite.outcomes import collect, outcomes, surprises

MODULES = (
    "add bitshift celu conv depthtospace gemm identity if_ matmulinteger mod optionalhaselement "
    "optionalgetelement regex_full_match spacetodepth string_concat string_split stringnormalizer "
    "unique ai_onnx_ml.label_encoder ai_onnx_ml.tree_ensemble"
)


def test_each_has_its_known_outcome():
    faults = outcomes(collect(MODULES.split()))
    assert list(faults.values()).count(None) > 50
    assert surprises(faults) == {}
