name: torch.softmax
aclnn_name: Softmax
dtype_numbers: 20
extra_numbers: 0
standard:
  acc: mixed_tolerance_bm
inputs:
  - type: tensor
    dtypes: {values: [fp32]}
    ranges: {valid: {values: [[-5, 5]]}}
    shapes:
      dim_numbers: {values: [2]}
      dim_values: [{values: [[1, 40]]}, {values: [64, 100, 256]}]
  - name: dim
    type: attr
    dtypes: {values: [int]}
    ranges: {valid: {values: [-1]}}
