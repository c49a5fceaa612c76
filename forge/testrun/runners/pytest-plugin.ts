export const REPORT_VARIABLE = 'FORGEGATE_PYTEST_REPORT';

/**
 * A pytest plugin, as source text. JUnit XML would not do: it gives an inherited test its base class's file,
 * and does not show that a run ended early.
 */
export const PYTEST_PLUGIN = `import json
import os

import pytest

# Taken out, so that neither a worker of pytest-xdist nor a pytest that a test starts writes the report.
destination = os.environ.pop("${REPORT_VARIABLE}", None)
# Tests may replace these, as pyfakefs does.
real_open, dumps = open, json.dumps


def save(tests, errors, unfinished):
    if destination:
        with real_open(destination, "w") as report:
            report.write(dumps({"tests": tests, "suiteErrors": errors, "unfinished": unfinished}))


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests():
    failure = (yield).excinfo
    if failure:
        path = getattr(failure[1], "path", None)
        save([], [dict({"message": str(failure[1])}, **({"file": str(path)} if path else {}))], 0)


def pytest_configure(config):
    config.pluginmanager.register(Recorder(str(getattr(config, "rootpath", None) or config.rootdir)))


class Recorder:
    def __init__(self, root):
        self.root, self.tests, self.errors, self.running, self.finished = root, [], [], {}, 0

    def file_of(self, report):
        return os.path.normpath(os.path.join(self.root, report.nodeid.split("::")[0]))

    def describe(self, report):
        path, _, rest = report.nodeid.partition("::")
        titles, bracket, parameters = rest.partition("[")
        titles = titles.split("::")
        name = titles[-1] + bracket + parameters or os.path.basename(path)
        case = {"name": name, "suite": titles[:-1], "file": self.file_of(report), "status": "skipped"}
        declared_in, line, _ = getattr(report, "location", None) or ("", None, "")
        if isinstance(line, int) and line >= 0 and declared_in.replace(os.sep, "/") == path:
            case["line"] = line + 1
        return case

    def pytest_collectreport(self, report):
        if report.failed:
            self.errors.append({"file": self.file_of(report), "message": report.longreprtext})
        elif report.skipped:
            self.tests.append(self.describe(report))

    def pytest_runtest_logreport(self, report):
        case = self.running.setdefault(report.nodeid, self.describe(report))
        if report.failed:
            case.update(status="failed", message=case.get("message", "") + report.longreprtext)
        elif report.when == "call" and case["status"] != "failed":
            case["status"] = "passed" if report.passed else "skipped"
        if report.outcome == "rerun":
            case["rerun"] = True
        elif report.when == "setup":
            case.pop("rerun", None)
        elif report.when not in ("setup", "call") and not case.get("rerun"):
            self.tests.append(self.running.pop(report.nodeid))
            self.finished += 1

    def pytest_internalerror(self, excrepr):
        self.errors.append({"message": str(excrepr)})

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session):
        save(self.tests, self.errors, session.testscollected - self.finished)
`;
