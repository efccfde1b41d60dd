from tools.ops import Notes
from tools.ops._writing import sum_misreadings

NOTES = Notes(
    misreadings=sum_misreadings("tile_grad"),
)
