"""A valid call of each member for any shape and axis."""

from oarlock_conformance.cases.sizing import data, resized

RANKS = {"meshgrid": (2, 3, 4, 5)}
call = {
    "meshgrid": lambda shape: {"xs": [data([size]) for size in shape]},
    "expand_as": lambda shape, axis: {"x": data(resized(shape, axis, 1)), "y": data(shape)},
    "flip": lambda shape, axis: {"x": data(shape), "axis": [axis]},
    "unstack": lambda shape, axis: {"x": data(shape), "axis": axis},
}
