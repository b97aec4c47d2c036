"""The C library's declarations, in a form that torch.compile can read."""

from typing import Literal, NamedTuple

from opsmith._native import Operator


class Parameter(NamedTuple):
    name: str
    role: Literal["input", "attribute", "output"]
    kind: Literal["tensor", "int", "real", "number", "string", "dtype", "ints"]
    dtypes: tuple[str, ...]
    default: object
    is_differentiable: bool
    has_variable_length: bool
    is_length_axis: bool
    converts: bool


class Declaration:
    def __init__(self, name: str) -> None:
        self.name = name
        self.native = Operator(name)
        self.signature = tuple(Parameter(*fields) for fields in self.native.parameters())
        self.parameters = tuple(each for each in self.signature if each.role != "output")
        self.outputs = tuple(each for each in self.signature if each.role == "output")
        # Positions among the parameters. Results are of the kind of the first values.
        self.values = tuple(i for i, each in enumerate(self.parameters) if each.is_differentiable)
        self.first_values = self.values[0] if self.values else 0
        self.length_axis = next((i for i, each in enumerate(self.parameters) if each.is_length_axis), None)
