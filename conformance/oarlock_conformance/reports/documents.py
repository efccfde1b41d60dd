"""The report as JSON, as JUnit XML and as one HTML page."""

import platform
from importlib.metadata import version
from xml.etree import ElementTree

import msgspec

from oarlock_conformance.reports.tally import Tally, by_operator
from oarlock_conformance.reports.terminal import explain
from oarlock_conformance.run.results import Report
from oarlock_reference import RULES


def render(kind: str, report: Report) -> str:
    versions = {
        "oarlock": version("oarlock"),
        "python": platform.python_version(),
        "numpy": version("numpy"),
        "platform": platform.platform(),
    }
    as_kind = {"json": as_json, "junit": as_junit, "html": as_html}[kind]
    return as_kind(msgspec.structs.replace(report, versions=versions))


def as_json(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(report), indent=1).decode() + "\n"


def as_junit(report: Report) -> str:
    """A test fails here exactly when it fails the run. Known and unsupported ones are skipped."""
    root = ElementTree.Element("testsuites", name="oarlock")
    for backend in report.backends:
        suite = ElementTree.SubElement(root, "testsuite", name=backend.name)
        properties = ElementTree.SubElement(suite, "properties")
        versions = report.versions | backend.versions
        versions |= {"format": "1", "backend": backend.version, "profile": backend.profile}
        for name, value in versions.items():
            ElementTree.SubElement(properties, "property", name=name, value=value)
        for result in (result for result in report.results if result.backend == backend.name):
            test = ElementTree.SubElement(suite, "testcase", name=result.title)
            test.attrib.update(classname=f"{backend.name}.{result.op}", time=str(result.seconds))
            message = f"{result.verdict}: {result.surprise or result.known or result.detail}"
            if result.fails_run:
                failure = ElementTree.SubElement(test, "failure", type=result.verdict)
                failure.attrib["message"], failure.text = message, explain(result)
            elif result.verdict != "pass":
                ElementTree.SubElement(test, "skipped", message=message)
    if report.problems:
        suite = ElementTree.SubElement(root, "testsuite", name="the run")
        for problem in report.problems:
            name = problem.partition("\n")[0]
            test = ElementTree.SubElement(suite, "testcase", name=name, classname="oarlock")
            ElementTree.SubElement(test, "failure", message=problem)
    for parent in [root, *root]:
        for count, tag in [("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")]:
            parent.set(count, str(len(parent.findall(f".//{tag}"))))
        parent.set("errors", "0")
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode") + "\n"


def as_html(report: Report) -> str:
    import jinja2  # slow to load

    tallies = {
        backend.name: by_operator(report.results, backend.name) for backend in report.backends
    }
    rules: dict[str, dict[str, dict[str, Tally]]] = {}
    for op in dict.fromkeys(result.op for result in report.results):
        results = [result for result in report.results if result.op == op]
        cited = {result.rule for result in results}
        rules[op] = {
            rule or "valid input": {
                name: Tally(each for each in results if (each.rule, each.backend) == (rule, name))
                for name in tallies
            }
            for rule in [None, *RULES]
            if rule in cited
        }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("page.html")
    return template.render(report=report, tallies=tallies, rules=rules, catalogue=RULES)
