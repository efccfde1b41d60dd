"""The report as JUnit XML, within the junit-10 schema of Jenkins's xUnit plugin."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from oarlock_conformance.reports.terminal import explain
from oarlock_conformance.run.results import Report, Result


def as_junit(report: Report) -> str:
    """A test fails here exactly when it fails the run. Known and unsupported ones are skipped."""
    root = Element("testsuites", name="oarlock")
    for backend in report.backends:
        suite = SubElement(root, "testsuite", name=backend.name)
        properties = SubElement(suite, "properties")
        facts = report.versions | backend.versions | {"format": "1", "backend": backend.version}
        facts |= {"profile": backend.profile, "edition": str(report.edition)}
        for name, value in facts.items():
            SubElement(properties, "property", name=name, value=value)
        suite.extend(_test(each) for each in report.results if each.backend == backend.name)
    if report.problems:
        suite = SubElement(root, "testsuite", name="the run")
        for problem in report.problems:
            name = problem.partition("\n")[0]
            test = SubElement(suite, "testcase", name=name, classname="oarlock", time="0")
            SubElement(test, "failure", message=problem).text = problem
    for parent in [root, *root]:
        tests = parent.findall(".//testcase")
        seconds = sum(float(test.attrib["time"]) for test in tests)
        parent.set("tests", str(len(tests)))
        parent.set("failures", str(len(parent.findall(".//failure"))))
        parent.set("errors", "0")
        parent.set("time", f"{seconds:.3f}")  # the schema takes no more digits
    for suite in root:  # the schema has no such count for the root
        suite.set("skipped", str(len(suite.findall(".//skipped"))))
    indent(root)
    return tostring(root, "unicode") + "\n"


def _test(result: Result) -> Element:
    test = Element("testcase", name=result.title, classname=f"{result.backend}.{result.op}")
    test.set("time", str(result.seconds))
    if result.fails_run:
        message = f"{result.verdict}: {result.detail}"
        failure = SubElement(test, "failure", type=result.verdict)
        failure.set("message", result.surprise or message)
        failure.text = explain(result)
    elif result.verdict != "pass":
        SubElement(test, "skipped", message=f"{result.verdict}: {result.known or result.detail}")
    return test
