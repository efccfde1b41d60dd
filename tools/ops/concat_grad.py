from tools.ops import Notes

NOTES = Notes(
    unread=["xs"],
    equivalent={"The inputs share one dtype by now.": ["concat_grad: xs[0] -> xs[-1]"]},
)
