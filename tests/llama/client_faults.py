"""The cases that the back end claims and gets wrong by itself. docs/aclnn.md explains each."""

from typing import NamedTuple


class Fault(NamedTuple):
    deed: str
    cases: str  # a regular expression for the start of their parameters, which no other operation's match
    symptom: str  # one for what the run prints
    is_occasional: bool = False  # inputs are random
    after: str = ""  # like `cases`, for those that must have run first


ROPE = r"type=f32,ne_a=\[{},512,1\],n_dims={},mode={},"
FAULTS = [
    Fault("passes the index -1", r"\S*,n_used=\S*,skip=1", "is -1;"),
    Fault("joins quantised blocks", r"type=q\d_\d,ne_a=\S*,ne_b_d=", "aclDataType|overlaps itself"),
    Fault(
        "labels fp16 as fp32",
        r"type_src=f16,type_dst=f32,type_idx=(?!.*,r=1,v=1)",
        "misaligned|covers bytes|ERR =|NaN",
    ),
    Fault("has no dtype for fp8", r"type=f8_e4m3,ne=\S*,nr=\S*,nf=1,", "aclDataType -1"),
    Fault("misplaces a view's scales", r"type=q8_0,n=\S*,vs0=1,", "ERR =|NaN|inf"),
    Fault(
        "rounds bf16 between steps", r"type=bf16,ne_a=\S*,v=\d,limit=", r"ERR = 0\.000000", is_occasional=True
    ),
    Fault(
        "overruns its rope cache",
        ROPE.format("(256|512),8", r"\d+", 2),
        "out covers bytes",
        after=ROPE.format("256,16", 64, 40),
    ),
    Fault("leaves out an odd last column", r"type=f32,ne_a=\S*,dim=\d*[13579],max_period=", "out has shape"),
    Fault("sizes statistics in elements", r"type=f32,ne=\[3,1,1,65537\],num_groups=1,", "misaligned"),
    Fault("gives 2 masks for 4 batches", r"hsk=\S*,nr23=\[8,4\],\S*,mask_ne23=\[2,2\]", "pseShift has shape"),
]
