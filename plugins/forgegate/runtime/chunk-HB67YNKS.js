import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as ge}from"./chunk-PAYFLH2Z.js";import{a as ot}from"./chunk-CZBM5XKT.js";import{b as me,c as J,e as he,f as Te,g as Re}from"./chunk-HCE7KMR5.js";import{l as st}from"./chunk-EAX24DZL.js";import{b as H,c as k}from"./chunk-EFZC5KRQ.js";import{b as d,c as m,d as le,e as y,f as E,g as G}from"./chunk-RFLHHM6A.js";import{A as te,D,e as ue,h as f,j as N,l as Z,o as ee,q as S,s as R,u as fe,v as de}from"./chunk-KRKJT2ZT.js";import{a as _,b as W}from"./chunk-VSNDRR4G.js";import{e as pe}from"./chunk-PQ7M7EY4.js";var L=te(f(),ee()).catch({}).transform(e=>new Map(Object.entries(e).filter(t=>typeof t[1]=="string"))),re=f().optional().catch(void 0),ye=S(f()),it=fe({name:re,version:re,packageManager:re,scripts:L,config:te(f(),ee()).catch({}),dependencies:L,devDependencies:L,optionalDependencies:L,peerDependencies:L,workspaces:de([ye,R({packages:ye}).transform(e=>e.packages)]).catch([])});function ne(e,t){try{return it.parse(JSON.parse(e.trimStart()))}catch(r){let s=r instanceof ue?"it is not an object":W(r);throw new _(`${t} cannot be read: ${s}.`,"Make it valid JSON.")}}var at=4e3,V=new Map;function q(e){if(e!==void 0)try{let t=V.get(e)??ne(e,"package.json");return V.size===at&&V.clear(),V.set(e,t),t}catch{return}}var ct=/^\s*(echo\s+["']?(Error: )?no tests?\b[^&;|]*((&&|;)\s*exit \d+)?)?\s*$/i;function kr(e){return!ct.test(e?.scripts.get("test")??"")}function Or(e){let t=[...e.dependencies,...e.devDependencies];return new Map(t.filter(([r])=>!e.optionalDependencies.has(r)))}var xe=pe(ot(),1),$e=pe(st(),1);import{posix as X}from"node:path";var Ee={"pnpm-lock.yaml":"pnpm","yarn.lock":"yarn","npm-shrinkwrap.json":"npm","package-lock.json":"npm","bun.lock":"bun","bun.lockb":"bun"};async function wr(e){let t=[];for(let n of e.paths){if(X.basename(n)!=="package.json"||n.split("/").includes("node_modules"))continue;let o=await e.read(n),i=n==="package.json"&&o!==void 0?ne(o,n):q(o);i!==void 0&&t.push({dir:X.dirname(n),manifest:i})}let r=t.find(({dir:n})=>n==="."),s=ft([...r?.manifest.workspaces??[],...await ut(e)]);return{files:e,root:r,packages:t,workspaces:t.filter(({dir:n})=>n!=="."&&s(n)),...await pt(e,r?.manifest.packageManager),npmrc:dt(await e.read(".npmrc")??"")}}function Cr(e,t){return F(t).map(r=>e.packages.find(s=>s.dir===r)).find(r=>r!==void 0)}function Fr(e,t){return{...e,manifest:{...e.manifest,scripts:new Map([...e.manifest.scripts,...t])}}}function F(e){let t=X.dirname(e);return t===e?[e]:[e,...F(t)]}async function pt(e,t=""){let r=Object.values(Ee).find(c=>t.startsWith(`${c}@`)),[s,n]=Object.entries(Ee).find(([c,a])=>e.paths.includes(c)&&(r??a)===a)??[],o=r??n??(e.paths.includes("pnpm-workspace.yaml")?"pnpm":"npm");return o!=="yarn"?{manager:o,lockfile:s}:{manager:(r?!t.startsWith("yarn@1."):(await e.read("yarn.lock"))?.includes(`
__metadata:`))?"berry":"yarn",lockfile:s}}async function ut(e){let t=await e.read("pnpm-workspace.yaml");if(t===void 0)return[];try{return R({packages:S(f())}).catch({packages:[]}).parse((0,$e.parse)(t)).packages}catch(r){throw new _(`pnpm-workspace.yaml cannot be read: ${W(r)}`,"Make it valid YAML.")}}function ft(e){let t=o=>X.join(o,".").replace(/\/$/,""),r=e.filter(o=>!o.startsWith("!")).map(t),s=e.filter(o=>o.startsWith("!")).map(o=>t(o.slice(1))),n=(0,xe.default)(r,{ignore:s});return o=>n(o)}function dt(e){let t=e.split(`
`).map(r=>/^\s*([\w-]+)\s*=\s*(["']?)(.*)\2\s*$/.exec(r.trimEnd()));return new Map(t.flatMap(r=>r?[[r[1]??"",r[3]??""]]:[]))}var b="forgegate_scratch";function Mr(e){return`script-${e}.sh`}var U="report.json",A='"$forgegate_report"',v=`${A}/${U}`;function Lr(e,t,r){let s=`forgegate_report=$(mktemp -d "$${b}/report-${t}.XXXXXX")`;if(r===void 0)return`{ ${s} && ${e}; }`;let n=`mkdir -p "$(dirname ${r.text})" && cp ${v} ${r.text}`;return`{ ${s} && ${e}; forgegate_code=$?; ${n}; (exit $forgegate_code); }`}import{join as mt,posix as z}from"node:path";function j(e,t){return[d("sh"),m(`"$${b}/${e}"`),m(v),...t]}function O(e){return`report=$1; shift
${e}
`}var Y='{ "$@" 2>&1; echo $? >"$report.code"; } | tee "$report"',K='exit "$(cat "$report.code")"';import{join as lt}from"node:path";function M(e,t){let r=new Map,s=n=>{let o=new Map;for(let[i,c]of(k(lt(e,n))??"").split(`
`).entries())for(let[,a=""]of c.matchAll(t))o.has(a)||o.set(a,i+1);return r.set(n,o),o};return(n,o)=>(r.get(n)??s(n)).get(o)}var _e="go-test.sh",Se="go-test-json.sh",gt=/^--?(c|list(=.*)?|n)$/,ht=/^--?failfast(=true)?$/,be="FORGEGATE_GO_TESTS",Tt=m(`\${${be}:+"-run=^($${be})\\$"}`),ke={async instrument(e){if(y(e[0])!=="go"||e[1]?.value!=="test")return;let t=e.slice(2).filter(({value:i})=>!ht.test(i));if(t.some(({value:i})=>gt.test(i)))return;let{rest:r,values:s}=E(t,["-C"]),n=[...s.flatMap(i=>[d("-C"),i]),d("-json"),d("-count=1"),Tt],o=t.some(({value:i})=>i==="-json");return{words:j(o?Se:_e,[...e.slice(0,2),...n,...r])}},supportFiles:()=>({[_e]:O('exec "$@" >"$report"'),[Se]:O('"$@" >"$report"; code=$?; cat "$report"; exit $code')}),read(e,{checkout:t,dir:r}){let s=me(e),n=s.tests.some(({message:o=""})=>/^panic: /m.test(o));return{...Rt(s,t,r),stoppedEarly:n}}};function Rt({tests:e,suiteErrors:t},r,s){let n=H(r),o=yt(n,r,s),i=M(r,/^func\s+([\p{L}\p{N}_]+)\s*\(/gu),c=a=>{let[p=""]=a.name.split("/"),u=o.get(a.suite[0]??"")?.find(l=>i(l,p)!==void 0);return u===void 0?a:{...a,file:u,line:i(u,p)}};return{tests:e.map(c),suiteErrors:t.map(a=>{let p=z.join(s,/^(\S+\.go):\d+:\d+: /m.exec(a.message)?.[1]??"");return n.includes(p)?{...a,file:p}:a})}}function yt(e,t,r){let s=e.filter(o=>z.basename(o)==="go.mod").map(o=>({prefix:o.slice(0,-6),name:/^\s*module\s+"?([^\s"]+)/m.exec(k(mt(t,o))??"")?.[1]??""})).sort((o,i)=>i.prefix.length-o.prefix.length),n=new Map;for(let o of e.filter(i=>i.endsWith("_test.go"))){let i=s.find(({prefix:p})=>o.startsWith(p));if(i===void 0)continue;let c=z.join(i.name,z.dirname(o.slice(i.prefix.length))),a=n.get(c)??[];n.set(c,z.join(i.prefix,"go.mod")===z.join(r,"go.mod")?[o,...a]:[...a,o])}return n}import{lstatSync as Et,readFileSync as xt}from"node:fs";function Oe(e){let t=Et(e);if(!t.isFile())throw new _("It is not a regular file.","Have the runner write the report itself.");return he(t.size),ge(xt(e))}import{realpathSync as kt}from"node:fs";import{basename as Ot,posix as w,relative as Ne}from"node:path";import{stripVTControlCharacters as jt}from"node:util";var je=/^running (\d+) tests?$/m,$t=/^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured.*$/gm,_t=/test (\S.*?)(?: - (?:should panic|compile fail|compile))? \.\.\. (ignored\b)?/g,St=/^([\p{L}\p{N}_:#]+|\S.* - .*\(line \d+\))$/u;function Pe(e){let t=[],r=e;for(let s=je.exec(r);s!==null;s=je.exec(r)){let n=Number(s[1]),o=r.slice(s.index),i=[...o.matchAll($t)].find(p=>p.slice(1).reduce((u,l)=>u+Number(l),0)===n);if(i===void 0)return{cases:t,flaw:"ended before its tests had finished"};let c=bt(o.slice(0,i.index),n);if(!["passed","failed","skipped"].every((p,u)=>c.filter(l=>l.status===p).length===Number(i[u+1])))return{cases:t,flaw:"printed results that do not add up to its totals"};for(let p of c)t.push(p);r=o.slice(i.index+i[0].length)}return{cases:t}}function bt(e,t){let[r="",...s]=e.split(/^(?:failures|successes):$/m),n=/^failures:\n((?: {4}.*\n)+)\s*$(?![\s\S])/m.exec(e)?.[1]??"",o=new Set(n.split(`
`).map(p=>p.trim())),i=s.slice(0,-1).join("").split(/^---- (.+) stdout ----$/m),c=[...r.matchAll(_t)];return(c.length===t?c:c.filter(([,p=""])=>St.test(p))).map(([,p="",u])=>o.has(p)?{title:p,status:"failed",message:i.includes(p)?i[i.indexOf(p)+1]?.trim():""}:{title:p,status:u?"skipped":"passed"})}var Pt=R({executable:f().nullable(),manifest_path:f(),target:R({name:f(),src_path:f()})}),ve=/^\{"reason":.*\n?/gm,Nt=/^(?= {5}Running .*\)$| {3}Doc-tests \S+$)/m,vt=/^(.+?) - (.*?) ?\(line (\d+)\)$/;function we(e,t){let r=jt(e).replaceAll(`\r
`,`
`),s=(r.match(ve)??[]).flatMap(a=>wt(a,t)??[]),[n="",...o]=r.replace(ve,"").split(Nt),i={tests:[],suiteErrors:[]};/^error(\[\w+\])?: /m.test(n)&&o.length===0&&i.suiteErrors.push(Ct(n,t));let c=M(t.checkout,/\bfn\s+(?:r#)?([\p{L}\p{N}_]+)/gu);for(let a of o){let p=a.slice(0,a.indexOf(`
`)).trim(),u=s.find(({name:T,program:C})=>p.startsWith("Doc-tests")?p===`Doc-tests ${T}`:p.endsWith(`/${C})`)),{cases:l,flaw:g}=Pe(a);for(let T of l){let C=Ft(T,u,t)??At(T,u,c,t);T.message?.includes("Couldn't compile the test.")?i.suiteErrors.push({file:C.file,message:T.message}):i.tests.push(C)}let $=/^error: (doc)?test failed/m.test(a)&&!l.some(T=>T.status==="failed");if(g===void 0&&!$)continue;let h=`The test program ${g??"failed outside its tests"}.
${a.slice(-4e3)}`;i.suiteErrors.push({message:h,...u&&{file:u.entry}})}return i}function wt(e,{checkout:t}){try{let{executable:r,manifest_path:s,target:n}=Pt.parse(JSON.parse(e)),o=kt(t),i=Ne(o,n.src_path);if(i.startsWith(".."))return;let c=w.dirname(Ne(o,s));return{name:n.name.replaceAll("-","_"),program:Ot(r??""),entry:i,packageDir:c}}catch{return}}function Ct(e,t){let r=e.slice(e.search(/^error/m)),s=Ce(/^ *--> (.+):\d+:\d+$/m.exec(r)?.[1]??"",t.dir,t);return{message:r,...s&&{file:s}}}function Ce(e,t,{checkout:r}){return F(t).map(s=>w.join(s,e)).find(s=>!s.startsWith("..")&&k(w.join(r,s))!==void 0)}function Ft({title:e,...t},r,s){let[,n,o,i]=vt.exec(e)??[];if(n===void 0)return;let c=Ce(n,r?.packageDir??s.dir,s)??n;return{name:o||w.basename(n),suite:["doc-tests"],file:c,line:Number(i),...t}}function At({title:e,...t},r,s,{checkout:n}){let o=e.replaceAll("r#","").split("::"),i=o.pop()??e;if(r===void 0)return{name:i,suite:o,...t};let c=o.flatMap((u,l)=>{let g=w.join(w.dirname(r.entry),...o.slice(0,l+1));return[`${g}.rs`,`${g}/mod.rs`]}),a=[r.entry,...c].reverse(),p=a.find(u=>s(u,i)!==void 0)??a.find(u=>k(w.join(n,u))!==void 0)??r.entry;return{name:i,suite:o,file:p,line:s(p,i),...t}}var Fe="cargo-test.sh",Mt=/^--(no-run|list|help)$/,zt=/^(-q|-v+|--(quiet|verbose|no-fail-fast|no-?capture|show-output))$/,It="export CARGO_TERM_QUIET=false CARGO_TERM_VERBOSE=false; unset RUST_TEST_NOCAPTURE",Ae={async instrument(e){let t=e[1]?.value.startsWith("+")?3:2;if(y(e[0])!=="cargo"||e[t-1]?.value!=="test")return;let r=e.slice(t).filter(({value:c})=>!zt.test(c));if(r.some(({value:c})=>Mt.test(c)))return;let s=G(r,"--"),n=["--no-fail-fast","--message-format=json-render-diagnostics"].map(d),o=E(r.slice(0,s),["--message-format"]).rest,i=E(r.slice(s+1),["--format"]).rest;return{words:j(Fe,[...e.slice(0,t),...n,...o,d("--"),...i])}},supportFiles:()=>({[Fe]:O(`${It}
${Y} | grep -av '^{"reason":'
${K}`)}),read:we};var Lt=new Set(["node","nodejs","tsx"]),Ut=new Set(`-r --require --import --loader --experimental-loader -C --conditions --env-file --env-file-if-exists --tsconfig
   --disable-warning --unhandled-rejections --title --experimental-config-file --test-reporter --test-timeout
   --test-reporter-destination --test-name-pattern --test-skip-pattern --test-concurrency --test-shard --test-isolation
   --experimental-test-isolation --test-global-setup --test-coverage-include --test-coverage-exclude
   --test-coverage-lines --test-coverage-branches --test-coverage-functions --max-old-space-size`.split(/\s+/));function se(e){if(!Lt.has(y(e[0])))return;let t=1;for(let r=e[t];r?.value.startsWith("-");r=e[t])t+=Ut.has(r.value)?2:1;return Math.min(t,e.length)}function P(e,t){let r=se(e);if(r===void 0)return y(e[0]).split("@")[0]===t?1:void 0;let s=e.findIndex((c,a)=>a>=r&&(c.value.includes(t)||!/^[-$]/.test(c.value))),n=e[s]?.value??"",o=n.includes("node_modules/")&&y(e[s]).replace(/\.[cm]?js$/,"")===t,i=e[s]?.dynamic&&new RegExp(`[ /]${t}[)\`]?$`).test(n);return o||i?s+1:void 0}var Wt=["react-scripts","craco","react-app-rewired","tsdx","dts","kcd-scripts"],Dt=/^--(clearCache|showConfig|listTests|version|help|init)$/,Ht=/^--(watch|watchAll|watch-all|json|testLocationInResults)(=.*)?$/,Me={async instrument(e){let t=Gt(e);if(t===void 0||e.slice(t).some(o=>Dt.test(o.value)))return;let{rest:r,values:s}=E(e.slice(t),["--outputFile","--output-file"]),n=[d("--json"),d("--testLocationInResults"),m(`--outputFile=${v}`)];return{words:[...e.slice(0,t),...n,...r.filter(o=>!Ht.test(o.value))],copyTo:s.at(-1)}},read:J};function Gt(e){let t=Wt.map(s=>P(e,s)).find(s=>s!==void 0);if(t===void 0)return P(e,"jest");let r=e.findIndex((s,n)=>n>=t&&!s.value.startsWith("-"));return e[r]?.value==="test"?r+1:void 0}import{lstatSync as Jt}from"node:fs";import{join as ze}from"node:path";import{stripVTControlCharacters as Vt}from"node:util";var Bt=/^(|.*\/)[^/]+\/(?:surefire|failsafe)-reports\/TEST-[^/]*\.xml$/,qt=/\/(test-)?classes\//,Ie=/\.(java|kt|groovy|scala)$/,Xt=/^\[ERROR\] .*(COMPILATION ERROR|Failed to execute goal|forked VM terminated|(error|timeout) in the fork|Error occurred in starting fork|The build could not read)/m;function Le(e,{checkout:t,reportPath:r}){let s=H(t),n=u=>Jt(u).mtimeMs,[o,i]=[n(`${r}.start`),n(`${r}.end`)],c=s.filter(u=>Ie.test(u)),a=M(t,/\b(?:void|fun|def)\s+([\p{L}\p{N}_$]+)\s*\(/gu),p={tests:[],suiteErrors:Qt(e)};for(let u of s){let l=Bt.exec(u)?.[1];if(l===void 0||qt.test(u))continue;let g=n(ze(t,u));if(g<=o||g>i)continue;let{tests:$,suiteErrors:h}=Te(Re(Oe(ze(t,u)))),T=new Set($.map(({suite:x})=>x[0])),C=new Map([...T].map(x=>[x,Kt(x??"",l,c)]));p.suiteErrors.push(...h);for(let x of $){let I=C.get(x.suite[0]),nt=I===void 0?{}:{file:I,line:a(I,x.name.replace(/[([{].*/s,""))};Yt(x)?p.suiteErrors.push({message:x.message??`${x.suite[0]} failed.`,...I&&{file:I}}):p.tests.push({...x,...nt})}}return p}function Yt({name:e,suite:t,status:r,synthetic:s}){return r==="failed"&&(s===!0||e===""||e===t[0])}function Kt(e,t,r){let s=`/${e.replace(/\$.*/,"").replaceAll(".","/")}`,n=r.filter(o=>o.startsWith(t)&&`/${o.replace(Ie,"")}`.endsWith(s));return n.find(o=>o.startsWith(`${t}src/test/`))??n[0]}function Qt(e){let t=Vt(e),r=t.search(Xt);if(r===-1)return[];let s=t.slice(r),n=/^\[ERROR\] (\/.+\.java):\[\d+/m.exec(s)?.[1];return[{message:s,...n&&{file:n}}]}var Zt="FORGEGATE_BROKEN_MVNW",Ue="maven.sh",er=/^(test|package|integration-test|verify|install|surefire:test)$/,tr=/^-D(skipTests|maven\.test\.skip)(=true)?$/,rr=`case $1 in *mvnw) [ -z "$${Zt}" ] || { shift; set -- mvn "$@"; };; esac`,We={async instrument(e){let t=s=>e.some(({value:n})=>s.test(n));if(!/^mvnw?$/.test(y(e[0]))||!t(er)||t(tr))return;let r=["--batch-mode","--fail-at-end","-Dmaven.test.failure.ignore=true"].map(d);return{words:j(Ue,[...e,...r])}},supportFiles:()=>({[Ue]:O([rr,': >"$report.start"',Y,': >"$report.end"',K].join(`
`))}),read:Le,ignoresFailures:!0};var nr=R({tests:S(R({name:f(),suite:S(f()),status:D(["passed","failed","skipped"]),file:f().optional(),line:N().optional(),message:f().optional()})),suiteErrors:S(R({message:f(),file:f().optional()})),unfinished:N()});function Q(e){let{tests:t,suiteErrors:r,unfinished:s}=sr(e);return s<=0?{tests:t,suiteErrors:r}:r.length>0||t.some(({status:o})=>o==="failed")?{tests:t,suiteErrors:r,stoppedEarly:!0}:{tests:t,suiteErrors:[{message:`The run ended before ${s} of its tests had finished.`}]}}function sr(e){try{return nr.parse(JSON.parse(e))}catch(t){throw new _("It is incomplete.","Check that nothing ends the process early.",{cause:t})}}var De=`const { writeFileSync } = require('fs');
const { join } = require('path');
const { inspect } = require('util');

const folder = /forgegate=(report-[\\w.]+)/.exec(process.argv.join(' '));
const stringify = JSON.stringify;
const cases = new Map();
const suiteErrors = [];
let runner;
let ended = false;

// Mocha prints why a file did not load, and tells no reporter.
let complaint = '';
const write = process.stderr.write;
process.stderr.write = function (text, ...rest) {
  if (!runner) complaint += text;
  return write.call(this, text, ...rest);
};
process.on('uncaughtExceptionMonitor', (error) => (complaint += explain(error)));

function explain(error) {
  return (error && error.stack) || inspect(error);
}

function record(test, status, message) {
  // A test that has passed can still fail, by calling done() again.
  if (cases.has(test) && cases.get(test).status === 'failed') return;
  const suite = [];
  for (let group = test.parent; group; group = group.parent) if (group.title) suite.unshift(group.title);
  // With --parallel, only the path of titles comes from the worker.
  const path = test.titlePath ? test.titlePath().slice(0, -1) : suite;
  cases.set(test, { name: test.title, suite: path, status, file: test.file || undefined, message });
}

module.exports = function Reporter(started) {
  runner = started;
  if (runner._opts && runner._opts.dryRun) suiteErrors.push({ message: 'Mocha is set to dry-run, so no test ran.' });
  runner.on('pass', (test) => record(test, 'passed'));
  runner.on('pending', (test) => record(test, 'skipped'));
  runner.on('fail', (test, error) => {
    if (test.type === 'test') return record(test, 'failed', explain(error));
    suiteErrors.push({ message: test.title + ': ' + explain(error), file: test.file || undefined });
  });
  runner.on('end', () => (ended = true));
};

process.on('exit', () => {
  if (!folder) return;
  if (!runner) suiteErrors.push({ message: complaint.trim() || 'The process ended while the test files were loading.' });
  else if (!ended) suiteErrors.push({ message: 'The process ended before the tests had finished.' });
  const tests = [...cases.values()];
  // The total counts tests that .only leaves out, so it is asked only of a run that had cause to stop.
  const stopped = runner && (runner._abort || suiteErrors.length > 0 || tests.some((test) => test.status === 'failed'));
  const unfinished = stopped ? (runner.total || 0) - tests.length : 0;
  writeFileSync(join(__dirname, '..', folder[1], '${U}'), stringify({ tests, suiteErrors, unfinished }));
});
`;var He="node_modules/mocha-reporter.cjs",or=/^(init|-V|-h|--(version|help|list-reporters|list-interfaces))$/,ir=/^--dry-?run/i,Ge={async instrument(e){let t=P(e,"mocha")??P(e,"_mocha");if(t===void 0)return;let{rest:r}=E(e.slice(t),["--reporter","-R"]);if(or.test(r[0]?.value??"")||r.some(({value:o})=>ir.test(o)))return;let s=[d("--reporter"),m(`"$${b}/${He}"`),d("--reporter-options"),m(`forgegate=$(basename ${A})`)],n=r.filter(({value:o})=>o!=="--watch"&&o!=="-w");return{words:[...e.slice(0,t),...s,...n]}},supportFiles:()=>({[He]:De}),read:Q};import{posix as ie}from"node:path";var ar=R({type:D(["enqueue","start","pass","fail","stderr"]),name:f().default(""),nesting:N().int().min(0).default(0),file:f().optional(),line:N().optional(),column:N().optional(),namesFile:Z().default(!1),isSuite:Z().default(!1),skip:f().optional(),failureType:f().optional(),message:f().optional()}),cr=4e3;function Je(e){let t=pr(e),r={tests:[],suiteErrors:[]},s=new Map,n=new Set,o=[];for(let i of t){let{type:c,name:a,nesting:p,file:u}=i;if(c==="stderr"&&s.set(u,`${s.get(u)??""}${i.message}`.slice(-cr)),c==="start"&&(o=[...o.slice(0,p),{name:a,firstCase:r.tests.length}]),c!=="pass"&&c!=="fail")continue;let l=o[p]?.name===a?o[p]:void 0,g=r.tests.slice(l?.firstCase??r.tests.length),$=c==="fail"&&i.failureType!=="subtestsFailed"&&i.skip===void 0;if(o=o.slice(0,p),Ve(i)||l===void 0&&c==="fail"){$&&r.suiteErrors.push(oe(i,`${s.get(u)??""}
${i.message}`));continue}if(i.skip!==void 0)for(let T of g)T.status="skipped";if(i.isSuite&&(i.skip===void 0||g.length>0)){if(!$)continue;r.suiteErrors.push(oe(i,`${a}: ${i.message}`));for(let T of g)n.has(T)&&(T.synthetic=!0);continue}let h=ur(i,o,g);i.failureType==="cancelledByParent"&&n.add(h),r.tests.push(h)}return r.suiteErrors.push(...fr(t)),r}function pr(e){try{return S(ar).parse(JSON.parse(e))}catch(t){throw new _("Its events are incomplete.","Check that nothing ends the process early.",{cause:t})}}function Ve(e){return e.nesting===0&&e.namesFile&&e.line===1&&e.column===1}function ur(e,t,r){let s=e.type==="pass"&&r.length>0&&r.every(i=>i.status==="skipped"),n=e.type==="pass"?"passed":"failed",o=e.skip??e.message;return{name:e.name,suite:t.map(i=>i.name),status:e.skip!==void 0||s?"skipped":n,...e.file&&{file:e.file},...e.line?{line:e.line}:{},...o&&{message:o}}}function oe({file:e},t){return{message:t.trim(),...e&&{file:e}}}function fr(e){let t=new Map,r=new Set;for(let n of e){if(Ve(n)){n.type==="fail"&&r.add(n.file);continue}let o=JSON.stringify([n.file,n.line,n.name]),i=t.get(o)??[];t.set(o,i),n.type==="enqueue"&&i.push(n),(n.type==="pass"||n.type==="fail")&&i.pop()}return[...new Map([...t.values()].flat().reverse().map(n=>[n.file,n])).values()].filter(n=>!r.has(n.file)).map(n=>oe(n,`The process ended before "${n.name}" had finished.`))}var Be=`import { openSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Transform } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';

const KEPT = new Set(['test:enqueue', 'test:start', 'test:pass', 'test:fail', 'test:stderr']);
const startDir = process.cwd();
const absolute = (path) => (path.startsWith('file:') ? fileURLToPath(path) : resolve(startDir, path));

// A process that a test forks inherits our flags. The first one to get here owns the report.
let report;
try {
  report = openSync(join(decodeURIComponent(new URL(import.meta.url).search.slice(1)), '${U}'), 'wx');
} catch {}

function explain(error) {
  const cause = error.cause ?? error.message;
  return typeof cause === 'string' ? cause : inspect(cause);
}

function describe(type, data) {
  const file = data.file ? absolute(data.file) : undefined;
  const error = data.details?.error;
  const skip = [data.skip, data.todo].find((reason) => reason !== undefined && reason !== false);
  return {
    type: type.slice('test:'.length),
    name: data.name,
    nesting: data.nesting,
    file,
    line: data.line,
    column: data.column,
    namesFile: typeof data.name === 'string' && resolve(startDir, data.name) === file,
    isSuite: data.details?.type === 'suite',
    skip: skip === undefined || typeof skip === 'string' ? skip : '',
    failureType: error?.failureType,
    message: error ? explain(error) : data.message,
  };
}

// A stream, not a generator: with --test-force-exit, Node 20 exits before a generator has caught up.
const events = [];
export default new Transform({
  writableObjectMode: true,
  transform({ type, data }, _, done) {
    if (KEPT.has(type)) events.push(describe(type, data));
    done();
  },
  flush(done) {
    if (report !== undefined) writeFileSync(report, JSON.stringify(events));
    done();
  },
});
`;var qe="node_modules/reporter.mjs",dr=/(\bfrom|\b(require|import)\s*\()\s*['"]node:test['"]/,lr=/\.[cm]?[jt]sx?$/,ae="--test-reporter-destination=stdout",mr=40,Xe={async instrument(e,t){let r=se(e);if(r===void 0)return;let s=e.slice(1,r),o=s.some(p=>p.value==="--test")||hr(e,r)?"certain":await Tr(e[r],t);if(o===void 0)return;let i=[...gr(`${t.surroundings} ${le(s)}`),m(`--test-reporter="file://$${b}/${qe}?"${A}`),m(`--test-reporter-destination=${A}/unused`)],c=s.filter(p=>p.value!=="--watch"),a=c.at(-1)?.value==="--"?c.length-1:c.length;return{words:[...e.slice(0,1),...c.slice(0,a),...i,...c.slice(a),...e.slice(r)],optional:o==="likely"}},supportFiles:()=>({[qe]:Be}),read:Je};function gr(e){if(e.includes("--test-reporter-destination"))return[];if(e.includes("--test-reporter"))return[d(ae)];let t=["(*--test-reporter-destination*)",`(*--test-reporter*) echo ${ae}`,`(*) echo --test-reporter=spec ${ae}`];return[m(`$(case "\${NODE_OPTIONS-}" in ${t.join(";; ")};; esac)`)]}function hr(e,t){return e[t]?.dynamic===!0&&e.some(r=>r.value==="--test")}async function Tr(e,{dir:t,files:r}){if(e===void 0||e.dynamic)return;let s=ie.join(t,e.value),n=[s,`${s}.js`,ie.join(s,"index.js")].find(a=>r.paths.includes(a));if(n===void 0)return;let o=async a=>dr.test(await r.read(a)??"");if(await o(n))return"certain";if(!/test|spec/i.test(n))return;let i=ie.dirname(n),c=r.paths.filter(a=>lr.test(a)&&(i==="."?/test|spec/i.test(a):a.startsWith(`${i}/`)));for(let a of c.slice(0,mr))if(await o(a))return"likely"}var ce="FORGEGATE_PYTEST_REPORT",Ye=`import json
import os

import pytest

# Taken out, so that neither a worker of pytest-xdist nor a pytest that a test starts writes the report.
destination = os.environ.pop("${ce}", None)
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
`;var Ke="forgegate_pytest",Qe="pytest/launch.sh",Rr=/^(python[\d.]*|pypy[\d.]*|coverage|uv|poetry|pdm|pipenv)$/,yr=/^--(collect-only|co|version|help|fixtures|markers)$/,Ze={async instrument(e){let t=Er(e);if(t===void 0||e.slice(t).some(({value:s})=>yr.test(s)))return;let r=["-p",Ke,"--continue-on-collection-errors"].map(d);return{words:j(Qe,[...e.slice(0,t),...r,...e.slice(t)])}},supportFiles:()=>({[`pytest/${Ke}.py`]:Ye,[Qe]:O(`${ce}=$report PYTHONPATH=\${PYTHONPATH:+$PYTHONPATH:}\${0%/*} exec "$@"`)}),read:Q};function Er(e){if(/^py\.?test(-3)?$/.test(y(e[0])))return 1;if(!Rr.test(y(e[0])))return;let t=e.findIndex(({value:r},s)=>{let n=e.slice(0,s).map(o=>o.value);return r==="pytest"&&(n.at(-1)==="-m"||n[1]==="run"&&n.at(-1)!=="--with")});return t===-1?void 0:t+1}import{join as xr}from"node:path";var $r=new Set(["bench","list","init","typecheck","--version","--help","--clearCache"]),_r=/^(-w|--(watch|no-watch|run|ui|includeTaskLocation)(=.*)?)$/,Sr=3,tt={async instrument(e,{number:t}){let r=P(e,"vitest");if(r===void 0||$r.has(e[r]?.value??""))return;let s=["watch","dev"].includes(e[r]?.value??""),n=E(e.slice(s?r+1:r),["--outputFile.json"]),{rest:o,values:i}=E(n.rest,["--outputFile"]),c=E(o,["--reporter"]).values.map(h=>h.value),a=i.at(-1),p=c.includes("json"),u=c.filter(h=>h!=="json"&&/^[\w-]+$/.test(h)),l=[...a?u.map(h=>m(`--outputFile.${h}=${a.text}`)):[],...c.length===0?[d("--reporter=default")]:[],...p?[]:[d("--reporter=json")],d("--run"),m(`$(cat "$${b}/${et(t)}")`),m(`--outputFile.json=${v}`)],g=o.filter(h=>!_r.test(h.value)),$=G(g,"--");return{words:[...e.slice(0,r),...g.slice(0,$),...l,...g.slice($)],copyTo:n.values.at(-1)??(p?a:void 0)}},supportFiles({dir:e,number:t}){let r=F(e).map(n=>q(k(xr(n,"node_modules/vitest/package.json")))).find(n=>n!==void 0),s=Number.parseInt(r?.version??"0",10);return{[et(t)]:s>=Sr?"--includeTaskLocation":""}},read:J};function et(e){return`vitest-flags-${e}`}var rt={Jest:Me,Vitest:tt,Mocha:Ge,"node:test":Xe,pytest:Ze,"go test":ke,"cargo test":Ae,Maven:We};async function Cs(e,t){for(let r of Object.keys(rt)){let s=await rt[r].instrument(e,t);if(s!==void 0)return{...s,runner:r}}}export{q as a,kr as b,Or as c,Ee as d,wr as e,Cr as f,Fr as g,F as h,b as i,Mr as j,U as k,Lr as l,be as m,Oe as n,Zt as o,rt as p,Cs as q};
