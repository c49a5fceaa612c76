import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as N,b as G,c as q,d as Y}from"./chunk-OMZC6DID.js";import{a as V,b as U,c as S,e as v}from"./chunk-2N2ONFW4.js";import{a as D}from"./chunk-N6UCAR7P.js";import"./chunk-VQBMGUNS.js";import"./chunk-GTXMS3OY.js";import"./chunk-SH3OQA3N.js";import"./chunk-RSL4BIQQ.js";import{D as E,j as d,q as R,s as A,u as _,w as u,z as L}from"./chunk-FKSIDEFG.js";import{a as x,b as M}from"./chunk-VSNDRR4G.js";import"./chunk-SPLPXYLV.js";import{createHash as ve}from"node:crypto";import{existsSync as _e,mkdtempSync as C,writeFileSync as T}from"node:fs";import{dirname as ke,join as p}from"node:path";import{posix as B}from"node:path";var k=E(d(),A()).catch({}),y=e=>e.optional().catch(void 0),re=L([d(),u({"include-group":d()})]),oe=u({"build-system":y(k),project:y(u({dependencies:_(d()).catch([]),"optional-dependencies":E(d(),_(d())).catch({})})),"dependency-groups":E(d(),_(re)).catch({}),tool:y(u({uv:y(u({package:y(R()),"dev-dependencies":_(d()).catch([])})),poetry:y(u({"package-mode":y(R()),dependencies:k,"dev-dependencies":k,group:E(d(),u({dependencies:k})).catch({})}))}))}),ie=u({package:_(u({name:d(),version:d().optional(),source:y(k)})).catch([])}),z="(tests?|testing|dev|develop|development)",ae=new RegExp(`^(requirements([-_./]${z}|/(base|common))?|${z}[-_./]requirements)\\.txt$`),pe=/version[-_]file|write_to/,ce=/ext[-_]modules|cythonize|maturin|mesonpy|scikit[-_]build|setuptools[-_]rust|hatch\.build\..*hooks/;async function H(e){let[r="",t="",s=""]=await Promise.all(["pyproject.toml","setup.py","setup.cfg"].map(l=>e.read(l))),n=oe.parse(J(r,"pyproject.toml")),{project:o,tool:i}=n,a=await ge(e),f=(n["build-system"]!==void 0&&(o??i?.poetry??s)!==""||t!==""||o!==void 0&&e.paths.some(fe))&&i?.uv?.package!==!1&&i?.poetry?.["package-mode"]!==!1,h=o?.["optional-dependencies"]??{},g=O([...Object.keys(h),...ue(`${t}
${s}`)]),c=[...o?.dependencies??[],...g.flatMap(l=>h[l]??[])],w=me(n,f),b=e.paths.filter(l=>ae.test(l)),I=g.length+w.length>0||b.some(l=>/test|dev/.test(l))?[]:de(await e.read("tox.ini")??""),F=[...f?[]:c,...w,...I,"pytest"],ne=await Promise.all(b.map(l=>K(l,e,[]))),se=[...f?[g.length>0?`.[${g.join(",")}]`:"."]:[],...a.folders];return{arguments:[...b.flatMap(l=>["-r",l]),...se.flatMap(l=>["-e",l]),...new Set(F)],requirements:[...c,...F,...ne.flat()],pins:b.length>0?[]:a.pins,installable:f,extras:g,versionIsInGit:/setuptools[-_]scm|use_scm_version|hatch-vcs/.test(r+t+s),builds:f&&le(`${r}${s}`,t)}}function le(e,r){let t=/scm|versioningit|\.write/.test(r);return ce.test(e+r)||pe.test(e+(t?r:""))}function de(e){let r=/^\[testenv\][^\n]*\n((?:(?!\[).*\n)*)/m.exec(`${e.replaceAll("\r","")}
`)?.[1]??"";return(/^deps\s*=(.*\n(?:(?:[ \t#].*)?\n)*)/m.exec(r)?.[1]??"").split(`
`).map(s=>s.replace(/(^|\s)#.*/,"").trim()).filter(s=>/^\w[^:{/]*$/.test(s))}function fe(e){return/^src\/[^/]+\/__init__\.py$/.test(e)}function J(e,r){try{return D(e.replace(/^\uFEFF/,""))}catch(t){throw new x(`${r} cannot be read: ${M(t)}`,"Make it valid TOML.")}}function O(e){let r=e.filter(t=>/^test(s|ing)?$/.test(t));return[...new Set(r.length>0?r:e.filter(t=>/^dev(elop(ment)?)?$/.test(t)))]}function ue(e){return[...e.split(/extras_require/i).slice(1).join("").matchAll(new RegExp(`\\b${z}["']?\\]?\\s*[:=]`,"g"))].map(([,t=""])=>t)}function me({"dependency-groups":e,tool:r},t){let s=(i,a)=>(a.includes(i)?[]:e[i]??[]).flatMap(m=>typeof m=="string"?m:s(m["include-group"],[...a,i])),n=r?.poetry,o=[t?{}:n?.dependencies,n?.["dev-dependencies"],...O(Object.keys(n?.group??{})).map(i=>n?.group[i]?.dependencies)];return[...O(Object.keys(e)).flatMap(i=>s(i,[])),...r?.uv?.["dev-dependencies"]??[],...o.flatMap(i=>Object.entries(i??{}).flatMap(he))]}function he([e,r]){let{path:t,git:s,url:n,extras:o,optional:i}=k.parse(r);return e==="python"||i===!0?[]:typeof t=="string"?[`./${t}`]:typeof s=="string"?[`${e} @ git+${s}`]:typeof n=="string"?[`${e} @ ${n}`]:[Array.isArray(o)?`${e}[${o.join(",")}]`:e]}async function ge(e){let r=["uv.lock","poetry.lock"].find(n=>e.paths.includes(n));if(r===void 0)return{pins:[],folders:[]};let t=ie.parse(J(await e.read(r)??"",r)).package;return{pins:t.filter(({name:n})=>t.filter(o=>o.name===n).length===1).filter(({version:n,source:o})=>n!==void 0&&(o===void 0||"registry"in o)).map(({name:n,version:o})=>`${n}==${o}`),folders:t.map(({source:n})=>n?.editable??n?.directory).flatMap(n=>typeof n=="string"&&n!=="."?[`./${n}`]:[])}}async function K(e,r,t){if(t.includes(e))return[];let s=await r.read(e)??e,n=[];for(let o of s.replace(/\\\r?\n/g," ").split(`
`)){let i=o.replace(/(^|\s)#.*|\s--hash[= ]\S+/gs,"").trim(),a=/^(?:-r|--requirement)[\s=]*(\S+)/.exec(i)?.[1];a!==void 0?n.push(...await K(B.join(B.dirname(e),a),r,[...t,e])):/^(-e|--editable|[^-])/.test(i)&&!/^(-e\s*)?\.\/?$/.test(i)&&n.push(i)}return n}var ye=`import importlib.machinery, importlib.util, os, site, sys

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
`;var W=`import glob, json, os, re, shlex, site, sys, sysconfig, venv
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
    sys.exit(3)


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
    file.write("".join("%s = %r\\n" % pair for pair in settings.items()) + ${JSON.stringify(ye)})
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
`;var X='"${VIRTUAL_ENV:+$VIRTUAL_ENV/bin/}python3"',we=["pyproject.toml","setup.py","setup.cfg"],xe=/(^|\/)(pyproject\.toml|setup\.(py|cfg)|tox\.ini|(uv|poetry)\.lock)$|(requirements|constraints).*\.(txt|in)$/,Z="forgegate-origin";async function De(e){let r=C(p(e.checkout.root,"python-")),t=p(r,"overlay"),s={pathPrefix:[p(t,"bin")],env:{VIRTUAL_ENV:t,UV_PROJECT_ENVIRONMENT:t,PYTHONDONTWRITEBYTECODE:"1"}},n=c=>e.context.onEvent({type:"notice",text:c}),o=Ee(e),i=/py\.?test/.test(e.command??"pytest");if(!e.mayInstall||!i)return{...s,failure:await te(o[0]??Q(e),t,e)};let a;try{a=await H(e.files)}catch(c){if(c instanceof x)return{failure:N(c)};throw c}let m=!e.context.runner.sandboxed&&!a.builds,j=m?je(e):"environment-",f=m?ke(e.checkout.root):r,h=Se(f,j),g=[];for(let c of a.builds?[]:[...h,...o,Q(e)]){let w=h.includes(c)?{...a,requirements:[],pins:[]}:a,b=w===a&&a.installable&&!$e(c.origin,e),$=b?void 0:await ee(c,t,e,w);if($?.exitCode===0)return n(`Reusing ${c.label}.`),s;let I=$?.exitCode===3?$.output.trim():"it could not be checked";g.push(`Not reusing ${c.label}: ${b?"the project's metadata differs":I}.`)}for(let c of g)n(c);return{...s,failure:await Te(C(p(f,j)),t,a,e)}}function Q({donors:e,checkout:r}){return{python:X,label:"the active Python",origin:e[0]??r.dir}}function Ee({donors:e,root:r,context:t}){return t.runner.sandboxed?[]:e.flatMap(s=>[...new Set([r,"."])].flatMap(n=>[".venv","venv","env"].map(o=>p(s,n,o))).filter(n=>_e(p(n,"pyvenv.cfg"))).map(n=>({python:P(n),label:`the environment in ${n}`,origin:s})))}function Se(e,r){return V(e).flatMap(({name:t})=>{let s=t.startsWith(r)?S(p(e,t,Z)):void 0;return s===void 0?[]:[{python:P(p(e,t)),label:"the Python environment of an earlier copy",origin:s}]})}function P(e){return v(p(e,"bin","python"))}function je({checkout:e,root:r}){let s=U(e.dir).filter(n=>xe.test(n)).map(n=>[n,S(p(e.dir,n))]);return`python-${ve("sha256").update(JSON.stringify([r,s])).digest("hex").slice(0,16)}-`}function $e(e,{checkout:r,root:t}){return we.every(s=>S(p(e,t,s))===S(p(r.dir,t,s)))}function ee({python:e,origin:r},t,s,n){let o=C(p(s.checkout.root,"overlay-request-")),[i,a]=[p(o,"make.py"),p(o,"request.json")];return T(i,W),T(a,JSON.stringify({origin:r,copy:s.checkout.dir,root:s.root,overlay:t,needs:n})),G(`${e} -B ${v(i)} ${v(a)}`,s)}async function te(e,r,t){let{exitCode:s,output:n}=await ee(e,r,t);if(s!==0)return await q('python3 -c "import importlib.metadata, venv"',"Python 3.8 or later",t),N(new x(`Could not use ${e.label}: ${n}`,"Mend or remove it."))}async function Te(e,r,t,s){await q('python3 -c "import ensurepip, importlib.metadata"',"Python 3.8 or later with venv (python3-venv on Debian)",s);let o=p(e,"locked.txt");T(o,t.pins.join(`
`));let i=t.arguments.map(v).join(" "),a=`${P(e)} -m pip install --quiet --disable-pip-version-check --constraint ${v(o)}`,m=`unset PIP_TARGET PIP_PREFIX PYTHONPATH; ${X} -m venv ${v(e)} && ${a} ${i}`,f={PIP_USER:"0",...t.versionIsInGit&&s.context.runner.sandboxed&&{SETUPTOOLS_SCM_PRETEND_VERSION:"0.1.dev0"}},h=await Y(m,s,f,`pip install ${i}`);return h!==void 0?h:(s.context.runner.sandboxed||T(p(e,Z),s.checkout.dir),te({python:P(e),label:"the new environment",origin:s.checkout.dir},r,s))}export{De as prepareEnvironment};
