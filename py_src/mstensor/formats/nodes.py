"""A model's nodes, and the names of their operators."""

from dataclasses import dataclass

import numpy as np

from ..errors import FormatError
from .flatbuffer import Table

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

# The slots of the schema's CNode, and of its Primitive.
_NAME, _PRIMITIVE, _INPUTS, _OUTPUTS, _QUANT_TYPE = 0, 2, 3, 4, 5
_TAG, _ATTRIBUTES = 0, 1


@dataclass(frozen=True, slots=True)
class Node:
    """One operator. `inputs` and `outputs` index the model's tensors."""

    name: str
    type: str
    tag: int
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    quant_type: int
    # The operator's attributes.
    table: Table


def parse_node(node: Table, tensor_count: int) -> Node:
    name, primitive = node.text(_NAME), node.table(_PRIMITIVE)
    tag, subject = primitive.scalar(_TAG, "B"), f"node {name!r}"
    return Node(
        name=name,
        type=OPERATOR_NAMES.get(tag, f"Operator{tag}"),
        tag=tag,
        inputs=tensor_indices(node, _INPUTS, tensor_count, subject),
        outputs=tensor_indices(node, _OUTPUTS, tensor_count, subject),
        quant_type=node.scalar(_QUANT_TYPE, "i"),
        table=primitive.table(_ATTRIBUTES),
    )


def tensor_indices(table: Table, slot: int, count: int, subject: str) -> tuple[int, ...]:
    indices = tuple(np.frombuffer(table.view(slot, 4), "<u4").tolist())
    if indices and max(indices) >= count:
        raise FormatError(f"{subject}: expected tensor indices below {count}, got {max(indices)}")
    return indices
