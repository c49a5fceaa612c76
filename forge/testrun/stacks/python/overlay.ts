/**
 * Runs at each start of an overlay's Python. It adds another environment's packages, and turns every path by which
 * that environment leads into its own copy of the repository, as editable installs do, to the copy under test.
 */
const START_UP = `import importlib.machinery, importlib.util, os, site, sys

# The other environment may lie in the user's working tree.
sys.dont_write_bytecode = True


def inside(folder, path):
    return (path + os.sep).startswith(folder + os.sep)


def moved(path):
    real = os.path.realpath(path)
    foreign = inside(ORIGIN, real) and not any(inside(folder, real) for folder in KEPT)
    return COPY + real[len(ORIGIN):] if foreign and os.path.isabs(path) else path


class Redirected:
    """An import hook of an editable install, which knows its modules by absolute path."""

    def __init__(self, finder):
        self.finder = finder

    def __getattr__(self, name):
        return getattr(self.finder, name)

    def find_spec(self, name, path=None, target=None):
        spec = self.finder.find_spec(name, path, target)
        if spec is None or not spec.origin or moved(spec.origin) == spec.origin:
            return spec
        here = moved(spec.origin)
        return importlib.util.spec_from_file_location(name, here) if os.path.exists(here) else None


standard = list(sys.meta_path)
sys.path.extend(SOURCES)
for folder in SITES:
    site.addsitedir(folder)
    # Python passes over a listed folder that is gone, as an earlier copy's is.
    for name in sorted(name for name in os.listdir(folder) if name.endswith(".pth") and name[0] != "."):
        with open(os.path.join(folder, name), errors="replace") as file:
            lines = [line.rstrip() for line in file if line.startswith(os.sep)]
        sys.path.extend(line for line in lines if moved(line) != line and line not in sys.path)
sys.path[:] = map(moved, sys.path)
sys.meta_path[:] = [f if f in standard or not hasattr(f, "find_spec") else Redirected(f) for f in sys.meta_path]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        mapping, namespaces = getattr(module, "MAPPING", {}), getattr(module, "NAMESPACES", {})
        mapping.update({key: moved(path) for key, path in mapping.items()})
        namespaces.update({key: list(map(moved, paths)) for key, paths in namespaces.items()})
    elif isinstance(getattr(module, "__dict__", {}).get("__path__"), list):
        module.__path__[:] = map(moved, module.__path__)
`;

/** The exit code with which the script below turns its environment down. It prints why. */
export const MISFIT = 3;

/**
 * Run by an environment's Python with the path of a request. If the environment fits, it makes an overlay: a
 * virtual environment of the copy's own, with no packages, through which that environment is read and never written.
 */
export const MAKE_OVERLAY = `import glob, json, os, re, shlex, site, sys, sysconfig, venv
from importlib import metadata
from urllib.parse import unquote, urlparse

with open(sys.argv[1], encoding="utf-8") as file:
    request = json.load(file)
origin, copy, overlay = (os.path.realpath(request[key]) for key in ("origin", "copy", "overlay"))
project = os.path.normpath(os.path.join(origin, request["root"]))
sites = site.getsitepackages() + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])
sites = [path for path in sys.path if path in sites]
key = lambda name: re.sub(r"[-_.]+", "-", name or "").lower()
installed = {key(found.metadata["Name"]): found for found in reversed(list(metadata.distributions(path=sites)))}


def refuse(reason):
    print(reason)
    sys.exit(${MISFIT})


def source_of(distribution):
    link = json.loads(distribution.read_text("direct_url.json") or "{}")
    if "dir_info" not in link:
        return None, False
    return os.path.realpath(unquote(urlparse(link["url"]).path)), link["dir_info"].get("editable", False)


def require(line, extras, seen):
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        wanted = Requirement(line)
    except InvalidRequirement:
        refuse("it cannot be checked for " + line)
    if line in seen or wanted.marker and not any(wanted.marker.evaluate({"extra": e}) for e in ["", *extras]):
        return
    seen.add(line)
    found = installed.get(key(wanted.name))
    if found is None or not wanted.specifier.contains(found.version, prereleases=True):
        refuse("it lacks " + wanted.name + str(wanted.specifier))
    if source_of(found)[0] and not (source_of(found)[0] + os.sep).startswith(origin + os.sep):
        refuse("its " + wanted.name + " comes from another folder")
    for inner in (found.requires or []) if wanted.extras else []:
        require(inner, wanted.extras, seen)


def check(needs):
    if "pytest" not in installed:
        refuse("it lacks pytest")
    own = None
    for name, found in installed.items():
        source, editable = source_of(found)
        if source and not editable and (source + os.sep).startswith(origin + os.sep):
            refuse("it holds a copy of " + name + ", not an editable install")
        if source == project:
            own = found
    if needs["installable"] and own is None:
        refuse("it has no editable install of this project")
    for line in needs["requirements"] + (own and own.requires or []):
        require(line, needs["extras"], set())
    for name, version in (pin.split("==") for pin in needs["pins"]):
        if key(name) in installed and installed[key(name)].version != version:
            refuse("its " + name + " is not the locked " + version)


if request.get("needs"):
    check(request["needs"])

venv.EnvBuilder(clear=True, symlinks=True).create(overlay)
sources = os.path.normpath(os.path.join(copy, request["root"], "src"))
settings = {
    "ORIGIN": origin,
    "COPY": copy,
    "SITES": sites,
    "KEPT": [copy, overlay] + [os.path.realpath(path) for path in sites + [sysconfig.get_path("stdlib")]],
    "SOURCES": [] if os.path.exists(os.path.join(sources, "__init__.py")) else glob.glob(glob.escape(sources)),
}
packages = glob.glob(os.path.join(glob.escape(overlay), "lib", "*", "site-packages"))[0]
with open(os.path.join(packages, "forgegate_overlay.py"), "w", encoding="utf-8") as file:
    file.write("".join("%s = %r\\n" % pair for pair in settings.items()) + ${JSON.stringify(START_UP)})
with open(os.path.join(packages, "forgegate_overlay.pth"), "w") as file:
    file.write("import forgegate_overlay\\n")

# The environment's own scripts would start its Python, and so load the other copy.
scripts = os.path.join(overlay, "bin")
for found in installed.values():
    for entry in found.entry_points:
        path = os.path.join(scripts, os.path.basename(entry.name))
        if entry.group == "console_scripts" and not os.path.lexists(path):
            with open(path, "w", encoding="utf-8") as file:
                file.write("#!/bin/sh\\n'''exec' \\"\${0%/*}/python\\" \\"$0\\" \\"$@\\"\\n' '''\\n")
                file.write("import sys\\nfrom importlib.metadata import EntryPoint\\n")
                file.write("sys.exit(EntryPoint(%r, %r, '').load()())\\n" % (entry.name, entry.value))
            os.chmod(path, 0o755)
for program in glob.glob(os.path.join(glob.escape(sys.prefix), "bin", "*")) if sys.prefix != sys.base_prefix else []:
    path = os.path.join(scripts, os.path.basename(program))
    if not os.path.lexists(path):
        with open(path, "w", encoding="utf-8") as file:
            file.write('#!/bin/sh\\nexec %s "$@"\\n' % shlex.quote(program))
        os.chmod(path, 0o755)
`;
