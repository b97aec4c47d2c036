"""The cases that the back end claims and gets wrong by itself. docs/aclnn.md explains each."""

from typing import NamedTuple


class Fault(NamedTuple):
    name: str
    operation: str
    cases: str  # a regular expression, found in the case's parameters
    symptom: str  # one that is found in what the run prints
    is_occasional: bool = False  # inputs are random
    graphs: tuple = ()  # those cases, where the back end's claims do not list them


FAULTS = [
    Fault("joins quantised blocks", "CONCAT", r"type=q\d_\d", "aclDataType -1|covers bytes|ERR ="),
    Fault("labels fp16 as fp32", "SET_ROWS", r"type_src=f16,type_dst=f32", "covers bytes|ERR =|NaN"),
    Fault("misplaces a view's scales", "GET_ROWS", r"type=q8_0.*vs0=1", "ERR =|NaN|inf"),
    Fault("has no dtype for fp8", "ADD", r"type=f8_e4m3", "aclDataType -1"),
    Fault("passes the index -1", "MUL_MAT_ID", r"skip=1", "index"),
    Fault("rounds bf16 between steps", "SWIGLU_CLAMP", r"type=bf16", "ERR = 0.000000", is_occasional=True),
]
