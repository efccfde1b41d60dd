import oarlock
from tools.ops import Notes

NOTES = Notes(
    misreadings={"rolls the same way": lambda x, out_grad, **args: oarlock.roll(out_grad, **args)},
)
