"""A model's nodes, and the names of their operators."""

from dataclasses import dataclass
from typing import Any

from flatbuffers.table import Table

from ..errors import FormatError
from .flatbuffer import Verifier

# The members of the schema's PrimitiveType union, whose tags count from 1.
_OPERATORS = """
Abs Activation ActivationGrad Adam AddFusion AdderFusion AddGrad AddN All ApplyMomentum
ArgMaxFusion ArgMinFusion Assert Assign AssignAdd AudioSpectrogram AvgPoolFusion AvgPoolGrad
BatchNorm BatchNormGrad BatchToSpace BatchToSpaceND BiasAdd BinaryCrossEntropy
BinaryCrossEntropyGrad BiasAddGrad BroadcastTo Cast Ceil Clip Concat Attention
Conv2DBackpropFilterFusion Conv2DBackpropInputFusion Conv2DFusion Conv2dTransposeFusion Cos
ConstantOfShape Crop CustomExtractFeatures CustomNormalize CustomPredict DeConv2DGradFilter
Depend DepthToSpace DetectionPostProcess DivFusion DivGrad Dropout DropoutGrad Elu Eltwise Equal
EmbeddingLookupFusion ExpFusion ExpandDims FakeQuantWithMinMaxVars
FakeQuantWithMinMaxVarsPerChannel FftReal FftImag Flatten FlattenGrad Floor FloorDiv FloorMod
Fill FullConnection FusedBatchNorm Gather GatherNd Greater GreaterEqual HashtableLookup
InstanceNorm LayerNormFusion LeakyRelu Less LessEqual Log LogGrad LogicalAnd LogicalNot LogicalOr
LpNormalization LRN LshProjection LSTM L2NormalizeFusion MatMulFusion Maximum MaximumGrad
MaxPoolFusion MaxPoolGrad SwitchLayer Mfcc Minimum MinimumGrad Mod MulFusion MulGrad Neg NegGrad
NotEqual NonMaxSuppression OneHot OnesLike PadFusion PartialFusion PowerGrad PowFusion PriorBox
PReLUFusion QuantDTypeCast Rank Range Reciprocal RealDiv ReduceFusion Reshape Resize
ReverseSequence ReverseV2 Rfft ROIPooling Round Rsqrt ScaleFusion ScatterNd SGD Shape
SigmoidCrossEntropyWithLogits SigmoidCrossEntropyWithLogitsGrad Sin SkipGram SliceFusion
SmoothL1Loss SmoothL1LossGrad Softmax SoftmaxCrossEntropyWithLogits SpaceToBatch SpaceToBatchND
SpaceToDepth SparseSoftmaxCrossEntropyWithLogits SparseToDense Split Sqrt Squeeze Square
SquaredDifference Stack StridedSlice SubFusion SubGrad Switch TensorListFromTensor
TensorListGetItem TensorListReserve TensorListSetItem TensorListStack TileFusion TopKFusion
Transpose Unique UnsortedSegmentSum Unsqueeze Unstack LSTMGrad Where ZerosLike Select
ScatterNdUpdate GRU NonZero InvertPermutation Size RandomStandardNormal CropAndResize Erf
StridedSliceGrad IsFinite LinSpace UniformReal AbsGrad RsqrtGrad SqrtGrad LayerNormGrad
ResizeGrad Splice LogSoftmax Call Custom CumSum SplitWithOverlap GenOP RaggedRange GLU
TensorArray TensorArrayRead TensorArrayWrite Affine AllGather ReduceScatter DynamicQuant
LSTMGradData LSTMGradWeight RandomNormal NLLLoss NLLLossGrad FormatTranspose GatherD
GroupNormFusion Log1p TensorScatterAdd SparseFillEmptyRows SparseReshape SparseSegmentSum
ScatterElements Triu Tril AdamWeightDecay FillV2
"""
OPERATOR_NAMES = dict(enumerate(_OPERATORS.split(), 1))


@dataclass(frozen=True, slots=True)
class Node:
    """One operator. `inputs` and `outputs` index the model's tensors."""

    name: str
    type: str
    tag: int
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    quant_type: int
    # The operator's attributes, unchecked: read them under `flatbuffer.bounds_checked`.
    table: Table | None


def parse_node(node: Any, verifier: Verifier, tensor_count: int) -> Node:
    verifier.check_table(node)
    name, primitive = verifier.text(node, 0), node.Primitive()
    tag, operator = (primitive.Tag(), primitive.Value()) if primitive else (0, None)
    if operator:
        verifier.check_table(operator)
    subject = f"node {name!r}"
    return Node(
        name=name,
        type=OPERATOR_NAMES.get(tag, f"Operator{tag}"),
        tag=tag,
        inputs=tensor_indices(node.InputIndexAsNumpy(), verifier, tensor_count, subject),
        outputs=tensor_indices(node.OutputIndexAsNumpy(), verifier, tensor_count, subject),
        quant_type=node.QuantType(),
        table=operator._tab if operator else None,
    )


def tensor_indices(vector: Any, verifier: Verifier, count: int, subject: str) -> tuple[int, ...]:
    indices = tuple(verifier.vector(vector).tolist())
    if indices and max(indices) >= count:
        raise FormatError(f"{subject}: expected tensor indices below {count}, got {max(indices)}")
    return indices
