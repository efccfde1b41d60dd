"""`oarlock diff`."""

from dataclasses import dataclass
from pathlib import Path

from oarlock_conformance.describe import counted, listing, one_line, printable
from oarlock_conformance.faults.diff import Diff, diff_of
from oarlock_conformance.files import UsageError, standard_descriptor, write_text
from oarlock_conformance.reports.documents import as_json, read_report
from oarlock_conformance.reports.tally import title_of
from oarlock_conformance.reports.terminal import Screen


@dataclass(frozen=True)
class Compare:
    old: Path
    new: Path
    json: Path | None

    def run(self) -> int:
        old, new = read_report(self.old), read_report(self.new)
        diff = diff_of(old, new)
        if diff.passed and (old.incomplete or new.incomplete):
            path = self.new if new.incomplete else self.old
            raise UsageError(f"{path} is of a run that was cut short, so something may have broken")
        if self.json:
            write_text(self.json, as_json(diff))
        screen = Screen(on_stderr=bool(self.json and standard_descriptor(self.json) == 1))
        _show(diff, screen)
        return screen.status or int(not diff.passed)


def _show(diff: Diff, screen: Screen) -> None:
    screen.show_faults(diff.broke, "Broke: ")
    for lost in diff.lost:
        cases = listing([one_line(id_) for id_ in lost.cases])
        screen.say(one_line(f"No longer supported, in {lost.op}: {lost.reason}"), "bold red")
        screen.say(f"  {cases}\n")
    for problem in diff.problems:
        screen.say(printable(problem) + "\n", "bold red")
    sections = {
        "Changed its way of failing": diff.changed,
        "Mended": diff.mended,
        "Failed, and is now unsupported": diff.unjudged,
        "In cases that the old report lacks": diff.added,
    }
    for heading, faults in sections.items():
        if faults:
            screen.say(f"{heading}: {counted(len(faults), 'fault')}", "bold")
            for fault in faults:
                screen.say(f"  {title_of(fault)}\n    {listing([r.title for r in fault.results])}")
            screen.say("")
    for note in diff.notes:
        screen.say(one_line(note))
    counts = (
        f"{len(diff.broke) + len(diff.lost) + len(diff.problems)} broke, {len(diff.mended)} mended"
    )
    outcome, style = ("Nothing", "bold green") if diff.passed else ("Something", "bold red")
    same = f"{counted(diff.same, 'case')} failing as before"
    screen.say(f"{outcome} broke. Faults: {counts}, {len(diff.changed)} changed; {same}", style)
