"""Every Python process of a check loads this first, through PYTHONPATH. It is also a plugin of pytest.

Naming the plugin in PYTEST_ADDOPTS would stop pytest wherever a command replaces PYTHONPATH.

PYTEST_DONT_REWRITE
"""
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


class PytestWatcher:
    """An import finder that finds nothing. It adds the plugin once pytest has its list of them."""

    done = False

    def find_spec(self, name, path=None, target=None):
        config = sys.modules.get("_pytest.config")
        if not self.done and hasattr(config, "default_plugins"):
            self.done = True
            config.default_plugins += ("tidemill_results",)

    def find_module(self, name, path=None):
        return None


def pytest_load_initial_conftests(early_config):
    """This comes before any of the project's code, which may exit as it is imported."""
    options = vars(early_config.known_args_namespace)
    if os.environ.get("TIDEMILL_TESTS") and not options.get("version") and not options.get("help"):
        early_config.pluginmanager.register(Recorder(early_config))


class Recorder:
    def __init__(self, config):
        import json
        import time

        # Tests may replace any of these.
        self.dumps, self.join = json.dumps, os.path.join
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.statuses = {}
        self.files = {}
        name = "%d-%d.jsonl" % (time.time() * 1000, os.getpid())
        self.output = open(os.path.join(os.environ["TIDEMILL_TESTS"], name), "a", buffering=1)
        self.hidden = hide_from_children()
        config.add_cleanup(self.close)

    def pytest_itemcollected(self, item):
        # The id of a test outside pytest's root folder does not lead to its file.
        self.files[item.nodeid] = str(getattr(item, "path", None) or item.fspath)

    def pytest_collectreport(self, report):
        if report.failed:
            self.record(report.nodeid.partition("::")[0], "failed")

    def pytest_runtest_logreport(self, report):
        test = report.nodeid
        if report.outcome == "rerun":
            self.statuses.pop(test, None)
        elif report.failed:
            self.statuses[test] = "failed"
        elif self.statuses.get(test) != "failed" and (report.when == "call" or report.skipped):
            self.statuses[test] = "skipped" if report.skipped or hasattr(report, "wasxfail") else "passed"
        # xdist reports a worker's crash as a phase of its own, with no teardown.
        if report.when not in ("setup", "call") and test in self.statuses:
            self.record(test, self.statuses.pop(test))

    def close(self):
        self.output.close()
        os.environ.update(self.hidden)

    def record(self, test, status):
        file, _, rest = test.partition("::")
        name, bracket, parameters = rest.partition("[")
        names = [each for each in name.split("::") + [bracket + parameters] if each]
        file = self.files.get(test) or self.join(self.root, file)
        self.output.write(self.dumps({"file": file, "names": names, "status": status}) + "\n")


def hide_from_children():
    """What a test starts gets the user's environment. Gives what the variables were."""
    env = os.environ
    before = {name: env[name] for name in ("PATH", "PYTHONPATH", "NODE_OPTIONS", "TIDEMILL_TESTS") if name in env}
    for name, value in before.items():
        if name.endswith("PATH"):
            env[name] = ":".join(each for each in value.split(":") if not each.startswith(os.path.dirname(HERE)))
        else:
            env[name] = value.replace(env.get("TIDEMILL_PRELOAD", ""), "").strip()
        if not env[name] or name == "TIDEMILL_TESTS":
            del env[name]
    return before


def load_shadowed_module():
    """The system or the project may have a sitecustomize of its own."""
    ours = sys.modules["tidemill_results"] = sys.modules.pop(__name__)
    sys.path[:] = [each for each in sys.path if each != HERE]
    try:
        __import__(__name__)
    except ImportError as error:
        if getattr(error, "name", __name__) != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


if os.environ.get("TIDEMILL_TESTS"):
    sys.meta_path.insert(0, PytestWatcher())
load_shadowed_module()
