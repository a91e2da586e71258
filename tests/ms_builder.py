"""Builds .ms files by hand, to reach what the converter never writes."""

import re
from dataclasses import dataclass

import flatbuffers
import numpy as np

# Upstream's tables, kept apart from the translator's own: tag, name, then the fields in slot order.
# A field's type is a struct code, or s for a string, and [ makes it a vector; rows is a Vec2D.
_SCHEMA = """
1 Abs
2 Activation activation_type:b alpha:f min_val:f max_val:f approximate:? beta:f
5 AddFusion activation_type:b
11 ArgMaxFusion axis:q top_k:q keep_dims:? out_max_value:?
17 AvgPoolFusion kernel_size:[q strides:[q pad:[q pad_mode:b round_mode:b format:i is_global:?
   activation_type:b
23 BiasAdd format:i
27 BroadcastTo shape:[q
28 Cast
29 Ceil
31 Concat axis:q
35 Conv2DFusion format:i kernel_size:[q stride:[q dilation:[q pad_mode:b pad_list:[q mode:q group:q
   in_channel:q out_channel:q activation_type:b
36 Conv2dTransposeFusion format:i kernel_size:[q stride:[q dilation:[q pad_mode:b pad:[q pad_list:[q
   mode:q group:q in_channel:q out_channel:q activation_type:b output_paddings:[q
37 Cos
38 ConstantOfShape data_type:q value:[f
39 Crop axis:q offsets:[q
45 DepthToSpace block_size:q format:i mode:s
47 DivFusion activation_type:b
52 Eltwise mode:b
53 Equal
55 ExpFusion base:f scale:f shift:f
61 Flatten axis:q
63 Floor
67 FullConnection has_bias:? use_axis:? axis:q activation_type:b
69 Gather
70 GatherNd
71 Greater
74 InstanceNorm epsilon:f
75 LayerNormFusion begin_norm_axis:q epsilon:f elementwise_affine:? begin_params_axis:q
77 Less
78 LessEqual
79 Log
81 LogicalAnd
82 LogicalNot
83 LogicalOr
85 LRN depth_radius:q bias:f alpha:f beta:f norm_region:s
87 LSTM bidirectional:? has_bias:? input_size:q hidden_size:q num_layers:q num_directions:q
   dropout:f zoneout_cell:f zoneout_hidden:f proj_size:q
89 MatMulFusion transpose_a:? transpose_b:? activation_type:b
90 Maximum
92 MaxPoolFusion kernel_size:[q strides:[q pad:[q pad_mode:b round_mode:b format:i is_global:?
   activation_type:b
96 Minimum
98 Mod
99 MulFusion activation_type:b
101 Neg
104 NonMaxSuppression center_point_box:q
105 OneHot axis:q
107 PadFusion paddings:unused padding_mode:b constant_value:f
110 PowFusion scale:f shift:f
112 PReLUFusion channel_shared:?
115 Range d_type:q start:q limit:q delta:q
116 Reciprocal
118 ReduceFusion keep_dims:? mode:b reduce_to_end:? coeff:f
119 Reshape
120 Resize format:i method:b new_height:q new_width:q preserve_aspect_ratio:?
   coordinate_transform_mode:b cubic_coeff:f exclude_outside:q extrapolation_value:f nearest_mode:b
125 Round
126 Rsqrt
127 ScaleFusion axis:q activation_type:b
130 Shape
133 Sin
135 SliceFusion axes:[q
138 Softmax axis:[q
142 SpaceToDepth block_size:q format:i
145 Split output_num:q size_splits:[q axis:q
146 Sqrt
147 Squeeze axis:[q
150 Stack axis:q
151 StridedSlice begin_mask:q end_mask:q ellipsis_mask:q new_axis_mask:q shrink_axis_mask:q
152 SubFusion activation_type:b
160 TileFusion dims:[q
161 TopKFusion sorted:? axis:q largest:q
162 Transpose
165 Unsqueeze axis:[q
168 Where
171 ScatterNdUpdate
178 Erf
189 LogSoftmax axis:q
191 Custom type:s
192 CumSum exclusive:? reverse:?
210 GatherD
8 AddN
12 ArgMinFusion axis:q top_k:q keep_dims:? out_max_value:?
16 AudioSpectrogram
19 BatchNorm epsilon:f format:i is_training:?
21 BatchToSpace block_size:[q crops:rows
22 BatchToSpaceND block_shape:[q crops:rows
30 Clip max:f min:f
46 DetectionPostProcess format:i input_size:q scale:[f nms_iou_threshold:f nms_score_threshold:f
   max_detections:q detections_per_class:q max_classes_per_detection:q num_classes:q
   use_regular_nms:? out_quantized:?
51 Elu alpha:f
56 ExpandDims
64 FloorDiv
65 FloorMod
66 Fill
68 FusedBatchNorm epsilon:f momentum:f mode:q
72 GreaterEqual
76 LeakyRelu negative_slope:f
88 L2NormalizeFusion axis:[q epsilon:f activation_type:b
103 NotEqual
106 OnesLike
113 QuantDTypeCast src_t:q dst_t:q axis:q
114 Rank
117 RealDiv
121 ReverseSequence seq_dim:q batch_dim:q
122 ReverseV2 axis:[q
128 ScatterNd
140 SpaceToBatch block_size:[q paddings:rows
141 SpaceToBatchND block_shape:[q paddings:rows
148 Square
149 SquaredDifference
163 Unique
166 Unstack axis:q
169 ZerosLike
170 Select
172 GRU bidirectional:?
173 NonZero
175 Size
196 GLU axis:q
203 DynamicQuant symmetric:? dst_type:q activation_channel:?
211 GroupNormFusion num_groups:q epsilon:f affine:?
212 Log1p
217 ScatterElements axis:q
218 Triu
219 Tril
221 FillV2
"""
SCHEMA = {
    name: (int(tag), dict(field.split(":") for field in fields))
    for tag, name, *fields in map(str.split, re.split(r"\n(?=\d)", _SCHEMA.strip()))
}
TYPE_NUMBERS = {"bool": 30, "int8": 32, "int16": 33, "int32": 34, "int64": 35, "uint8": 37}
TYPE_NUMBERS |= {"uint32": 39, "uint64": 40, "float16": 42, "float32": 43, "float64": 44}
NCHW, NHWC = 0, 1
_WRITERS = {"b": "Int8", "B": "Uint8", "?": "Bool", "i": "Int32", "q": "Int64", "f": "Float32"}
_WRITERS |= {"d": "Float64"}


@dataclass
class Slot:
    """A tensor of the model being built."""

    index: int
    name: str
    dtype: str
    shape: tuple | None = None
    format: int = NHWC
    data: np.ndarray | None = None
    # A scale and a zero point for the tensor, or for each channel.
    quant_params: tuple = ()


class Builder:
    def __init__(self):
        self.tensors, self.nodes, self.inputs, self.outputs = [], [], [], []
        # The value given for each input.
        self.feeds = []
        self.subgraphs = 1

    def tensor(self, name=None, dtype="float32", **fields):
        index = len(self.tensors)
        self.tensors.append(Slot(index, f"t{index}" if name is None else name, dtype, **fields))
        return self.tensors[-1]

    def input(self, value, name=None, format=NHWC, shape=None):
        value = _array(value)
        self.inputs.append(
            self.tensor(name, value.dtype.name, shape=shape or value.shape, format=format)
        )
        self.feeds.append(value)
        return self.inputs[-1]

    def constant(self, value, name=None):
        value = _array(value)
        return self.tensor(name, value.dtype.name, shape=value.shape, data=value)

    def node(self, op, *inputs, outputs=1, quant_type=0, **attributes):
        """Anything but a Slot among `inputs` is a constant. `slot7=1` fills an unknown slot."""
        sources = [each if isinstance(each, Slot) else self.constant(each) for each in inputs]
        results = [self.tensor() for _ in range(outputs)] if isinstance(outputs, int) else outputs
        self.nodes.append((f"{op}-{len(self.nodes)}", op, sources, results, quant_type, attributes))
        return results[0] if len(results) == 1 else results

    def output(self, op, *inputs, dtype=None, **attributes):
        """A node whose results are outputs of the model."""
        self.node(op, *inputs, **attributes)
        results = self.nodes[-1][3]
        for result in results:
            result.dtype = dtype or result.dtype
        self.outputs += results
        return self

    def to_bytes(self):
        builder = flatbuffers.Builder()
        builder.ForceDefaults(True)
        inputs, outputs = _indices(self.inputs), _indices(self.outputs)
        subgraph = [
            ("s", "main"),
            ("[I", inputs),
            ("[I", outputs),
            ("[I", range(len(self.nodes))),
            ("[I", range(len(self.tensors))),
        ]
        graph = [
            ("s", "built"),
            ("s", "MindSpore Lite 2.0.0"),
            ("i", 2),
            ("[I", inputs),
            ("[I", outputs),
            None,
            ("[t", [_node_fields(*node) for node in self.nodes]),
            ("[t", [_tensor_fields(tensor) for tensor in self.tensors]),
            ("[t", [subgraph] * self.subgraphs),
        ]
        builder.Finish(_table(builder, graph), b"MSL2")
        return bytes(builder.Output())


def _array(value):
    """Python's numbers become the types that models hold."""
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    array = np.array(value)
    return array.astype({"f": np.float32, "i": np.int32, "b": bool}[array.dtype.kind])


def _indices(slots):
    return [slot.index for slot in slots]


def _tensor_fields(tensor):
    constant = tensor.data is not None
    params = [[("d", scale), ("i", zero)] for scale, zero in tensor.quant_params]
    return [
        ("i", 0 if constant else 2),
        ("i", TYPE_NUMBERS[tensor.dtype]),
        ("[i", tensor.shape) if tensor.shape else None,
        ("i", tensor.format),
        None,
        None,
        ("[B", np.frombuffer(tensor.data.tobytes(), np.uint8)) if constant else None,
        ("[t", params) if params else None,
        None,
        ("s", tensor.name),
    ]


def _node_fields(name, op, inputs, outputs, quant_type, attributes):
    tag, known = SCHEMA[op]
    fields = [None] * 16
    for key, value in attributes.items():
        slot = list(known).index(key) if key in known else int(key.removeprefix("slot"))
        fields[slot] = None if value is None else (known.get(key, "q"), value)
    primitive = [("B", tag), ("t", fields)]
    links = [("[I", _indices(inputs)), ("[I", _indices(outputs))]
    return [("s", name), None, ("t", primitive), *links, ("i", quant_type)]


def _table(builder, fields):
    stored = {slot: field for slot, field in enumerate(fields) if field}
    offsets = {
        slot: _child(builder, kind, value)
        for slot, (kind, value) in stored.items()
        if kind not in _WRITERS
    }
    builder.StartObject(len(fields))
    for slot, (kind, value) in stored.items():
        if slot in offsets:
            builder.PrependUOffsetTRelativeSlot(slot, offsets[slot], 0)
        else:
            getattr(builder, f"Prepend{_WRITERS[kind]}Slot")(slot, value, None)
    return builder.EndObject()


def _child(builder, kind, value):
    if kind == "s":
        return builder.CreateString(value)
    if kind == "rows":
        return _table(builder, [("[t", [[("[q", row)] for row in value])])
    if kind == "t":
        return _table(builder, value)
    if kind != "[t":
        return builder.CreateNumpyVector(np.array(value, f"<{kind[1]}"))
    tables = [_table(builder, fields) for fields in value]
    builder.StartVector(4, len(tables), 4)
    for table in reversed(tables):
        builder.PrependUOffsetTRelative(table)
    return builder.EndVector()
