"""The C library's declarations, in a form that torch.compile can read."""

from typing import Literal, NamedTuple

from opsmith._native import Operator


class Parameter(NamedTuple):
    name: str
    role: Literal["input", "attribute", "output"]
    kind: Literal["tensor", "bool", "int", "real", "number", "string", "dtype", "ints"]
    dtypes: tuple[str, ...]
    default: object
    is_optional: bool
    may_be_number: bool
    is_list: bool
    is_differentiable: bool
    is_saved: bool
    has_variable_length: bool
    is_length_axis: bool
    converts: bool
    is_mask: bool


class Declaration:
    def __init__(self, name: str) -> None:
        self.name = name
        self.native = Operator(name)
        self.is_pointwise, self.is_reduction, self.is_linear, self.gives_view = self.native.traits()
        self.signature = tuple(Parameter(*fields) for fields in self.native.parameters())
        self.parameters = tuple(each for each in self.signature if each.role != "output")
        self.outputs = tuple(each for each in self.signature if each.role == "output")
        # The rest are positions among the parameters.
        self.inputs = tuple(i for i, each in enumerate(self.parameters) if each.role == "input")
        self.attributes = tuple(i for i, each in enumerate(self.parameters) if each.role == "attribute")
        self.values = tuple(i for i in self.inputs if self.parameters[i].is_differentiable)
        self.unsaved = tuple(i for i in self.values if not self.parameters[i].is_saved)
        self.numbers = tuple(i for i in self.inputs if self.parameters[i].may_be_number)
        scalars = [i for i in self.attributes if self.parameters[i].kind in ("number", "real")]
        self.fills = tuple(i for i in scalars if self.parameters[i].name in ("value", "fill_value"))
        # torch's schemas have a slot for each of `numbers` after the parameters.
        self.scalar_slots = (*scalars, *range(len(self.parameters), len(self.parameters) + len(self.numbers)))
        self.values_first = (*self.values, *(i for i in self.inputs if i not in self.values))
        self.list_input = next((i for i in self.inputs if self.parameters[i].is_list), None)
        self.mask_input = next((i for i in self.inputs if self.parameters[i].is_mask), None)
        self.length_axis = next((i for i, each in enumerate(self.parameters) if each.is_length_axis), None)
        self.saved_output = next((i for i, each in enumerate(self.outputs) if each.is_saved), None)
