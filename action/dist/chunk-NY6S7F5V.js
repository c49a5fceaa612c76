import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as Ne,b as D,c as S,e as I,f as g,g as R,h as Fe,i as b,j as $,k as Z,l as ze,m as le}from"./chunk-2N2ONFW4.js";import{a as je}from"./chunk-ID7DVDFQ.js";import{g as Oe}from"./chunk-AMCOZQOZ.js";import{b as Ae,c as ee,e as Me,f as Ie,g as Le}from"./chunk-2TIUSX4F.js";import{l as nr}from"./chunk-PPJKGFVL.js";import{D as de,G as Q,i as we,j as m,o as M,q as ue,s as fe,u as w,w as x,y as ve,z as Ce}from"./chunk-FKSIDEFG.js";import{a as O,b as A}from"./chunk-VSNDRR4G.js";import{d as pe}from"./chunk-SPLPXYLV.js";import{lstatSync as me,mkdtempSync as sr,readdirSync as or,readFileSync as ir,readlinkSync as ar,realpathSync as cr,rmdirSync as pr,rmSync as We,unlinkSync as ur,writeFileSync as fr}from"node:fs";import{readdir as dr,rm as De}from"node:fs/promises";import{hostname as Ue,tmpdir as He}from"node:os";import{join as Ge}from"node:path";var q=new Set,Je={recursive:!0,force:!0,maxRetries:3},C=".owner",lr=/^forgegate-\w{6}\.owner$/,mr=30;function Ve(){for(let e of q)try{for(let t of[e,e+C])We(t,Je)}catch{}}function Be(){try{return`${Ue()} ${ar("/proc/self/ns/pid")}`}catch{return Ue()}}function gs(){let e=cr(sr(Ge(He(),"forgegate-"))),t=JSON.stringify({version:1,pid:process.pid,space:Be()});return We(e+C,{force:!0}),fr(e+C,t,{flag:"wx",mode:384}),q.size===0&&process.once("exit",Ve),q.add(e),e}async function hs(e){await ge(e).catch(()=>{}),q.delete(e)&&(await De(e+C,{force:!0}).catch(()=>{}),q.size===0&&process.off("exit",Ve))}async function ge(e){let t=performance.now()+mr,r=(s,n)=>performance.now()>t||!(n?or(s,{withFileTypes:!0}):[]).every(i=>r(`${s}/${i.name}`,i.isDirectory()))?!1:((n?pr:ur)(s),!0);try{if(r(e,me(e).isDirectory()))return}catch{}await De(e,Je)}function gr(e){try{let t=me(e+C),r=[t.uid,me(e,{throwIfNoEntry:!1})?.uid??t.uid];if(!t.isFile()||r.some(i=>i!==process.getuid?.()))return!1;let{version:s,pid:n,space:o}=JSON.parse(ir(e+C,"utf8"));return s===1&&o===Be()&&Number.isInteger(n)&&n>0&&process.kill(n,0),!1}catch(t){return t.code==="ESRCH"}}async function ys(e=He()){for(let t of await dr(e).catch(()=>[])){let r=Ge(e,t.slice(0,-C.length));!lr.test(t)||!gr(r)||await ge(r).then(()=>ge(r+C)).catch(()=>{})}}var Y=de(m(),fe()).catch({}).transform(e=>new Map(Object.entries(e).filter(t=>typeof t[1]=="string"))),he=m().optional().catch(void 0),qe=w(m()),hr=ve({name:he,version:he,packageManager:he,scripts:Y,config:de(m(),fe()).catch({}),dependencies:Y,devDependencies:Y,optionalDependencies:Y,peerDependencies:Y,workspaces:Ce([qe,x({packages:qe}).transform(e=>e.packages)]).catch([])});function ye(e,t){try{return hr.parse(JSON.parse(e.trimStart()))}catch(r){let s=r instanceof we?"it is not an object":A(r);throw new O(`${t} cannot be read: ${s}.`,"Make it valid JSON.")}}var yr=4e3,te=new Map;function L(e){if(e!==void 0)try{let t=te.get(e)??ye(e,"package.json");return te.size===yr&&te.clear(),te.set(e,t),t}catch{return}}var Rr=/^\s*(echo\s+["']?(Error: )?no tests?\b[^&;|]*((&&|;)\s*exit \d+)?)?\s*$/i;function Es(e){return!Rr.test(e?.scripts.get("test")??"")}function xs(e){let t=[...e.dependencies,...e.devDependencies];return new Map(t.filter(([r])=>!e.optionalDependencies.has(r)))}var Xe=pe(je(),1),Ke=pe(nr(),1);import{posix as ne}from"node:path";var Ye={"pnpm-lock.yaml":"pnpm","yarn.lock":"yarn","npm-shrinkwrap.json":"npm","package-lock.json":"npm","bun.lock":"bun","bun.lockb":"bun"};async function _s(e){let t=[];for(let n of e.paths){if(ne.basename(n)!=="package.json"||n.split("/").includes("node_modules"))continue;let o=await e.read(n),i=n==="package.json"&&o!==void 0?ye(o,n):L(o);i!==void 0&&t.push({dir:ne.dirname(n),manifest:i})}let r=t.find(({dir:n})=>n==="."),s=xr([...r?.manifest.workspaces??[],...await Er(e)]);return{files:e,root:r,packages:t,workspaces:t.filter(({dir:n})=>n!=="."&&s(n)),...await Tr(e,r?.manifest.packageManager),npmrc:Sr(await e.read(".npmrc")??"")}}function Ps(e,t){return P(t).map(r=>e.packages.find(s=>s.dir===r)).find(r=>r!==void 0)}function Os(e,t){return{...e,manifest:{...e.manifest,scripts:new Map([...e.manifest.scripts,...t])}}}function P(e){let t=ne.dirname(e);return t===e?[e]:[e,...P(t)]}async function Tr(e,t=""){let r=Object.values(Ye).find(a=>t.startsWith(`${a}@`)),[s,n]=Object.entries(Ye).find(([a,c])=>e.paths.includes(a)&&(r??c)===c)??[],o=r??n??(e.paths.includes("pnpm-workspace.yaml")?"pnpm":"npm");return o!=="yarn"?{manager:o,lockfile:s}:{manager:(r?!t.startsWith("yarn@1."):(await e.read("yarn.lock"))?.includes(`
__metadata:`))?"berry":"yarn",lockfile:s}}async function Er(e){let t=await e.read("pnpm-workspace.yaml");if(t===void 0)return[];try{return x({packages:w(m())}).catch({packages:[]}).parse((0,Ke.parse)(t)).packages}catch(r){throw new O(`pnpm-workspace.yaml cannot be read: ${A(r)}`,"Make it valid YAML.")}}function xr(e){let t=o=>ne.join(o,".").replace(/\/$/,""),r=e.filter(o=>!o.startsWith("!")).map(t),s=e.filter(o=>o.startsWith("!")).map(o=>t(o.slice(1))),n=(0,Xe.default)(r,{ignore:s});return o=>n(o)}function Sr(e){let t=e.split(`
`).map(r=>/^\s*([\w-]+)\s*=\s*(["']?)(.*)\2\s*$/.exec(r.trimEnd()));return new Map(t.flatMap(r=>r?[[r[1]??"",r[3]??""]]:[]))}import{realpathSync as br}from"node:fs";import{isAbsolute as $r,relative as kr,sep as _r}from"node:path";function H(e,t){let r=kr(e,t);return r!==".."&&!r.startsWith(`..${_r}`)&&!$r(r)}function js(e){try{return br(e)}catch{return}}import{constants as Pr,existsSync as Or,readlinkSync as Qe,realpathSync as wr,symlinkSync as vr,unlinkSync as Cr}from"node:fs";import{cp as jr}from"node:fs/promises";import{dirname as Ze,isAbsolute as Nr,join as tt,relative as et}from"node:path";var Fr=/\/@fs|outside of Vite serving allow list|Denied ID|error TS(2742|2883)|points out of the filesystem root/,Ar=/EROFS.*node_modules/;function rt({runners:e}){return e.some(({runner:t,command:r})=>t==="Vitest"&&r.includes("--typecheck"))}function nt({exitCode:e,output:t,report:r}){return e!==0&&[t,...(r?.suiteErrors??[]).map(({message:s})=>s)].some(s=>Fr.test(s)||Ar.test(s))}async function st(e,t){let r=ot(e).filter(({target:n})=>Or(n)&&t.some(o=>H(o,wr(n)))),s=new Map(r.map(({path:n,target:o})=>[o,n]));for(let{path:n,target:o}of r){let i=P(Ze(o)).findLast(a=>s.has(a));Cr(n),i===void 0?await jr(o,n,{recursive:!0,verbatimSymlinks:!0,mode:Pr.COPYFILE_FICLONE}):vr(et(Ze(n),tt(s.get(i)??i,et(i,o))),n)}}function ot(e){return Ne(e).flatMap(t=>{let r=tt(e,t.name);return t.isSymbolicLink()?Nr(Qe(r))?[{path:r,target:Qe(r)}]:[]:t.isDirectory()&&t.name!==".git"?ot(r):[]})}function at(e,t){let r=t.map(({run:a})=>a),[s]=r;if(s!==void 0&&r.length===1)return s;let n=r.find(({step:a,timedOut:c})=>a!=="test"||c);if(n!==void 0)return n;let o=t.find(({run:a,counted:c})=>c&&it(a)!==void 0)?.run;if(o!==void 0){let{exitCode:a,output:c}=o;return{command:o.command,step:"test",exitCode:a,timedOut:!1,output:c,reportProblem:it(o)}}let i=r.flatMap(a=>a.unreached??[]);return{command:e,step:"test",exitCode:(r.find(({exitCode:a})=>a!==0)??{exitCode:0}).exitCode,timedOut:!1,output:r.map(({output:a})=>a).join(`
`),report:{tests:r.flatMap(({report:a})=>a?.tests??[]),suiteErrors:r.flatMap(a=>[...a.report?.suiteErrors??[],...Mr(a)])},...i.length>0&&{unreached:i}}}function it({report:e,reportProblem:t="It wrote no report."}){return e===void 0?t:e.suiteErrors.length>0||e.tests.some(({status:s})=>s!=="skipped")?void 0:"It ran no test, and the other commands' tests cannot stand in for its own."}function Mr({command:e,exitCode:t,output:r,report:s}){if(s!==void 0&&s.suiteErrors.length>0)return[];let n=s?.tests.some(({status:i})=>i==="failed")??!1;return n===(t!==0)?[]:[{message:`\`${e}\` exited with ${t}, ${n?"though a test failed":"and reported no failed test"}.
${Oe(r)}`}]}var _e=pe(je(),1);import{existsSync as ke,lstatSync as Xn,readdirSync as Kn,realpathSync as Ut,rmSync as Qn}from"node:fs";import{dirname as Wt,join as K,posix as Dt}from"node:path";import{realpathSync as Dr}from"node:fs";import{basename as Hr,posix as z,relative as ut}from"node:path";import{stripVTControlCharacters as Gr}from"node:util";import{join as Ir}from"node:path";function G(e,t){let r=new Map,s=n=>{let o=new Map;for(let[i,a]of(S(Ir(e,n))??"").split(`
`).entries())for(let[,c=""]of a.matchAll(t))o.has(c)||o.set(c,i+1);return r.set(n,o),o};return(n,o)=>(r.get(n)??s(n)).get(o)}var ct=/^running (\d+) tests?$/m,Lr=/^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured.*$/gm,zr=/test (\S.*?)(?: - (?:should panic|compile fail|compile))? \.\.\. (ignored\b)?/g,Ur=/^([\p{L}\p{N}_:#]+|\S.* - .*\(line \d+\))$/u;function pt(e){let t=[],r=e;for(let s=ct.exec(r);s!==null;s=ct.exec(r)){let n=Number(s[1]),o=r.slice(s.index),i=[...o.matchAll(Lr)].find(p=>p.slice(1).reduce((u,d)=>u+Number(d),0)===n);if(i===void 0)return{cases:t,flaw:"ended before its tests had finished"};let a=Wr(o.slice(0,i.index),n);if(!["passed","failed","skipped"].every((p,u)=>a.filter(d=>d.status===p).length===Number(i[u+1])))return{cases:t,flaw:"printed results that do not add up to its totals"};for(let p of a)t.push(p);r=o.slice(i.index+i[0].length)}return{cases:t}}function Wr(e,t){let[r="",...s]=e.split(/^(?:failures|successes):$/m),n=/^failures:\n((?: {4}.*\n)+)\s*$(?![\s\S])/m.exec(e)?.[1]??"",o=new Set(n.split(`
`).map(p=>p.trim())),i=s.slice(0,-1).join("").split(/^---- (.+) stdout ----$/m),a=[...r.matchAll(zr)];return(a.length===t?a:a.filter(([,p=""])=>Ur.test(p))).map(([,p="",u])=>o.has(p)?{title:p,status:"failed",message:i.includes(p)?i[i.indexOf(p)+1]?.trim():""}:{title:p,status:u?"skipped":"passed"})}var Jr=x({executable:m().nullable(),manifest_path:m(),target:x({name:m(),src_path:m()})}),ft=/^\{"reason":.*\n?/gm,Vr=/^(?= {5}Running .*\)$| {3}Doc-tests \S+$)/m,Br=/^(.+?) - (.*?) ?\(line (\d+)\)$/;function dt(e,t){let r=Gr(e).replaceAll(`\r
`,`
`),s=(r.match(ft)??[]).flatMap(c=>qr(c,t)??[]),[n="",...o]=r.replace(ft,"").split(Vr),i={tests:[],suiteErrors:[]};/^error(\[\w+\])?: /m.test(n)&&o.length===0&&i.suiteErrors.push(Yr(n,t));let a=G(t.checkout,/\bfn\s+(?:r#)?([\p{L}\p{N}_]+)/gu);for(let c of o){let p=c.slice(0,c.indexOf(`
`)).trim(),u=s.find(({name:h,program:T})=>p.startsWith("Doc-tests")?p===`Doc-tests ${h}`:p.endsWith(`/${T})`)),{cases:d,flaw:f}=pt(c);for(let h of d){let T=Xr(h,u,t)??Kr(h,u,a,t);h.message?.includes("Couldn't compile the test.")?i.suiteErrors.push({file:T.file,message:h.message}):i.tests.push(T)}let l=/^error: (doc)?test failed/m.test(c)&&!d.some(h=>h.status==="failed");if(f===void 0&&!l)continue;let y=`The test program ${f??"failed outside its tests"}.
${c.slice(-4e3)}`;i.suiteErrors.push({message:y,...u&&{file:u.entry}})}return i}function qr(e,{checkout:t}){try{let{executable:r,manifest_path:s,target:n}=Jr.parse(JSON.parse(e)),o=Dr(t),i=ut(o,n.src_path);if(i.startsWith(".."))return;let a=z.dirname(ut(o,s));return{name:n.name.replaceAll("-","_"),program:Hr(r??""),entry:i,packageDir:a}}catch{return}}function Yr(e,t){let r=e.slice(e.search(/^error/m)),s=lt(/^ *--> (.+):\d+:\d+$/m.exec(r)?.[1]??"",t.dir,t);return{message:r,...s&&{file:s}}}function lt(e,t,{checkout:r}){return P(t).map(s=>z.join(s,e)).find(s=>!s.startsWith("..")&&S(z.join(r,s))!==void 0)}function Xr({title:e,...t},r,s){let[,n,o,i]=Br.exec(e)??[];if(n===void 0)return;let a=lt(n,r?.packageDir??s.dir,s)??n;return{name:o||z.basename(n),suite:["doc-tests"],file:a,line:Number(i),...t}}function Kr({title:e,...t},r,s,{checkout:n}){let o=e.replaceAll("r#","").split("::"),i=o.pop()??e;if(r===void 0)return{name:i,suite:o,...t};let a=o.flatMap((u,d)=>{let f=z.join(z.dirname(r.entry),...o.slice(0,d+1));return[`${f}.rs`,`${f}/mod.rs`]}),c=[r.entry,...a].reverse(),p=c.find(u=>s(u,i)!==void 0)??c.find(u=>S(z.join(n,u))!==void 0)??r.entry;return{name:i,suite:o,file:p,line:s(p,i),...t}}var k="forgegate_scratch";function Re(e){return`script-${e}.sh`}var U="report.json",J='"$forgegate_report"',W=`${J}/${U}`;function no(e,t,r){let s=`forgegate_report=$(mktemp -d "$${k}/report-${t}.XXXXXX")`;if(r===void 0)return`{ ${s} && ${e}; }`;let n=`mkdir -p "$(dirname ${r.text})" && cp ${W} ${r.text}`;return`{ ${s} && ${e}; forgegate_code=$?; ${n}; (exit $forgegate_code); }`}function j(e,t){return[g("sh"),R(`"$${k}/${e}"`),R(W),...t]}function v(e){return`report=$1; shift
${e}
`}var se='{ "$@" 2>&1; echo $? >"$report.code"; } | tee "$report"',oe='exit "$(cat "$report.code")"';var mt="cargo-test.sh",Qr=/^--(no-run|list|help)$/,Zr=/^(-q|-v+|--(quiet|verbose|no-fail-fast|no-?capture|show-output))$/,en="export CARGO_TERM_QUIET=false CARGO_TERM_VERBOSE=false; unset RUST_TEST_NOCAPTURE",gt={async instrument(e){let t=e[1]?.value.startsWith("+")?3:2;if(b(e[0])!=="cargo"||e[t-1]?.value!=="test")return;let r=e.slice(t).filter(({value:a})=>!Zr.test(a));if(r.some(({value:a})=>Qr.test(a)))return;let s=Z(r,"--"),n=["--no-fail-fast","--message-format=json-render-diagnostics"].map(g),o=$(r.slice(0,s),["--message-format"]).rest,i=$(r.slice(s+1),["--format"]).rest;return{words:j(mt,[...e.slice(0,t),...n,...o,g("--"),...i])}},supportFiles:()=>({[mt]:v(`${en}
${se} | grep -av '^{"reason":'
${oe}`)}),read:dt};import{join as tn,posix as V}from"node:path";var ht="go-test.sh",yt="go-test-json.sh",rn=/^--?(c|list(=.*)?|n)$/,nn=/^--?failfast(=true)?$/,ie="FORGEGATE_GO_TESTS",sn=R(`\${${ie}:+"-run=^($${ie})\\$"}`),Rt={async instrument(e){if(b(e[0])!=="go"||e[1]?.value!=="test")return;let t=e.slice(2).filter(({value:i})=>!nn.test(i));if(t.some(({value:i})=>rn.test(i)))return;let{rest:r,values:s}=$(t,["-C"]),n=[...s.flatMap(i=>[g("-C"),i]),g("-json"),g("-count=1"),sn],o=t.some(({value:i})=>i==="-json");return{words:j(o?yt:ht,[...e.slice(0,2),...n,...r])}},supportFiles:()=>({[ht]:v('exec "$@" >"$report"'),[yt]:v('"$@" >"$report"; code=$?; cat "$report"; exit $code')}),read(e,{checkout:t,dir:r}){let s=Ae(e),n=s.tests.some(({message:o=""})=>/^panic: /m.test(o));return{...on(s,t,r),stoppedEarly:n}}};function on({tests:e,suiteErrors:t},r,s){let n=D(r),o=an(n,r,s),i=G(r,/^func\s+([\p{L}\p{N}_]+)\s*\(/gu),a=c=>{let[p=""]=c.name.split("/"),u=o.get(c.suite[0]??"")?.find(d=>i(d,p)!==void 0);return u===void 0?c:{...c,file:u,line:i(u,p)}};return{tests:e.map(a),suiteErrors:t.map(c=>{let p=V.join(s,/^(\S+\.go):\d+:\d+: /m.exec(c.message)?.[1]??"");return n.includes(p)?{...c,file:p}:c})}}function an(e,t,r){let s=e.filter(o=>V.basename(o)==="go.mod").map(o=>({prefix:o.slice(0,-6),name:/^\s*module\s+"?([^\s"]+)/m.exec(S(tn(t,o))??"")?.[1]??""})).sort((o,i)=>i.prefix.length-o.prefix.length),n=new Map;for(let o of e.filter(i=>i.endsWith("_test.go"))){let i=s.find(({prefix:p})=>o.startsWith(p));if(i===void 0)continue;let a=V.join(i.name,V.dirname(o.slice(i.prefix.length))),c=n.get(a)??[];n.set(a,V.join(i.prefix,"go.mod")===V.join(r,"go.mod")?[o,...c]:[...c,o])}return n}var cn=new Set(["node","nodejs","tsx"]),pn=new Set(`-r --require --import --loader --experimental-loader -C --conditions --env-file --env-file-if-exists --tsconfig
   --disable-warning --unhandled-rejections --title --experimental-config-file --test-reporter --test-timeout
   --test-reporter-destination --test-name-pattern --test-skip-pattern --test-concurrency --test-shard --test-isolation
   --experimental-test-isolation --test-global-setup --test-coverage-include --test-coverage-exclude
   --test-coverage-lines --test-coverage-branches --test-coverage-functions --max-old-space-size`.split(/\s+/));function Te(e){if(!cn.has(b(e[0])))return;let t=1;for(let r=e[t];r?.value.startsWith("-");r=e[t])t+=pn.has(r.value)?2:1;return Math.min(t,e.length)}function N(e,t){let r=Te(e);if(r===void 0)return b(e[0]).split("@")[0]===t?1:void 0;let s=e.findIndex((a,c)=>c>=r&&(a.value.includes(t)||!/^[-$]/.test(a.value))),n=e[s]?.value??"",o=n.includes("node_modules/")&&b(e[s]).replace(/\.[cm]?js$/,"")===t,i=e[s]?.dynamic&&new RegExp(`[ /]${t}[)\`]?$`).test(n);return o||i?s+1:void 0}var un=["react-scripts","craco","react-app-rewired","tsdx","dts","kcd-scripts"],fn=/^--(clearCache|showConfig|listTests|version|help|init)$/,dn=/^--(watch|watchAll|watch-all|json|testLocationInResults)(=.*)?$/,Tt={async instrument(e){let t=ln(e);if(t===void 0||e.slice(t).some(o=>fn.test(o.value)))return;let{rest:r,values:s}=$(e.slice(t),["--outputFile","--output-file"]),n=[g("--json"),g("--testLocationInResults"),R(`--outputFile=${W}`)];return{words:[...e.slice(0,t),...n,...r.filter(o=>!dn.test(o.value))],copyTo:s.at(-1)}},read:ee};function ln(e){let t=un.map(s=>N(e,s)).find(s=>s!==void 0);if(t===void 0)return N(e,"jest");let r=e.findIndex((s,n)=>n>=t&&!s.value.startsWith("-"));return e[r]?.value==="test"?r+1:void 0}import{lstatSync as hn}from"node:fs";import{join as xt}from"node:path";import{stripVTControlCharacters as yn}from"node:util";import{lstatSync as mn,readFileSync as gn}from"node:fs";function Et(e){let[t,r]=e;return Ee(t===255&&r===254||t!==0&&r===0?"utf-16le":t===254&&r===255||t===0&&r!==0?"utf-16be":"utf-8",e)}function Ee(e,t){return new TextDecoder(e).decode(t)}function X(e){let t=mn(e);if(!t.isFile())throw new O("It is not a regular file.","Have the runner write the report itself.");return Me(t.size),Et(gn(e))}var Rn=/^(|.*\/)[^/]+\/(?:surefire|failsafe)-reports\/TEST-[^/]*\.xml$/,Tn=/\/(test-)?classes\//,St=/\.(java|kt|groovy|scala)$/,En=/^\[ERROR\] .*(COMPILATION ERROR|Failed to execute goal|forked VM terminated|(error|timeout) in the fork|Error occurred in starting fork|The build could not read)/m;function bt(e,{checkout:t,reportPath:r}){let s=D(t),n=u=>hn(u).mtimeMs,[o,i]=[n(`${r}.start`),n(`${r}.end`)],a=s.filter(u=>St.test(u)),c=G(t,/\b(?:void|fun|def)\s+([\p{L}\p{N}_$]+)\s*\(/gu),p={tests:[],suiteErrors:bn(e)};for(let u of s){let d=Rn.exec(u)?.[1];if(d===void 0||Tn.test(u))continue;let f=n(xt(t,u));if(f<=o||f>i)continue;let{tests:l,suiteErrors:y}=Ie(Le(X(xt(t,u)))),h=new Set(l.map(({suite:E})=>E[0])),T=new Map([...h].map(E=>[E,Sn(E??"",d,a)]));p.suiteErrors.push(...y);for(let E of l){let B=T.get(E.suite[0]),rr=B===void 0?{}:{file:B,line:c(B,E.name.replace(/[([{].*/s,""))};xn(E)?p.suiteErrors.push({message:E.message??`${E.suite[0]} failed.`,...B&&{file:B}}):p.tests.push({...E,...rr})}}return p}function xn({name:e,suite:t,status:r,synthetic:s}){return r==="failed"&&(s===!0||e===""||e===t[0])}function Sn(e,t,r){let s=`/${e.replace(/\$.*/,"").replaceAll(".","/")}`,n=r.filter(o=>o.startsWith(t)&&`/${o.replace(St,"")}`.endsWith(s));return n.find(o=>o.startsWith(`${t}src/test/`))??n[0]}function bn(e){let t=yn(e),r=t.search(En);if(r===-1)return[];let s=t.slice(r),n=/^\[ERROR\] (\/.+\.java):\[\d+/m.exec(s)?.[1];return[{message:s,...n&&{file:n}}]}var $n="FORGEGATE_BROKEN_MVNW",$t="maven.sh",kn=/^(test|package|integration-test|verify|install|surefire:test)$/,_n=/^-D(skipTests|maven\.test\.skip)(=true)?$/,Pn=`case $1 in *mvnw) [ -z "$${$n}" ] || { shift; set -- mvn "$@"; };; esac`,kt={async instrument(e){let t=s=>e.some(({value:n})=>s.test(n));if(!/^mvnw?$/.test(b(e[0]))||!t(kn)||t(_n))return;let r=["--batch-mode","--fail-at-end","-Dmaven.test.failure.ignore=true"].map(g);return{words:j($t,[...e,...r])}},supportFiles:()=>({[$t]:v([Pn,': >"$report.start"',se,': >"$report.end"',oe].join(`
`))}),read:bt,ignoresFailures:!0};var On=x({tests:w(x({name:m(),suite:w(m()),status:Q(["passed","failed","skipped"]),file:m().optional(),line:M().optional(),message:m().optional()})),suiteErrors:w(x({message:m(),file:m().optional()})),unfinished:M()});function ae(e){let{tests:t,suiteErrors:r,unfinished:s}=wn(e);return s<=0?{tests:t,suiteErrors:r}:r.length>0||t.some(({status:o})=>o==="failed")?{tests:t,suiteErrors:r,stoppedEarly:!0}:{tests:t,suiteErrors:[{message:`The run ended before ${s} of its tests had finished.`}]}}function wn(e){try{return On.parse(JSON.parse(e))}catch(t){throw new O("It is incomplete.","Check that nothing ends the process early.",{cause:t})}}var _t=`const { writeFileSync } = require('fs');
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
`;var Pt="node_modules/mocha-reporter.cjs",vn=/^(init|-V|-h|--(version|help|list-reporters|list-interfaces))$/,Cn=/^--dry-?run/i,Ot={async instrument(e){let t=N(e,"mocha")??N(e,"_mocha");if(t===void 0)return;let{rest:r}=$(e.slice(t),["--reporter","-R"]);if(vn.test(r[0]?.value??"")||r.some(({value:o})=>Cn.test(o)))return;let s=[g("--reporter"),R(`"$${k}/${Pt}"`),g("--reporter-options"),R(`forgegate=$(basename ${J})`)],n=r.filter(({value:o})=>o!=="--watch"&&o!=="-w");return{words:[...e.slice(0,t),...s,...n]}},supportFiles:()=>({[Pt]:_t}),read:ae};import{posix as Se}from"node:path";var jn=x({type:Q(["enqueue","start","pass","fail","stderr"]),name:m().default(""),nesting:M().int().min(0).default(0),file:m().optional(),line:M().optional(),column:M().optional(),namesFile:ue().default(!1),isSuite:ue().default(!1),skip:m().optional(),failureType:m().optional(),message:m().optional()}),Nn=4e3;function wt(e){let t=Fn(e),r={tests:[],suiteErrors:[]},s=new Map,n=new Set,o=[];for(let i of t){let{type:a,name:c,nesting:p,file:u}=i;if(a==="stderr"&&s.set(u,`${s.get(u)??""}${i.message}`.slice(-Nn)),a==="start"&&(o=[...o.slice(0,p),{name:c,firstCase:r.tests.length}]),a!=="pass"&&a!=="fail")continue;let d=o[p]?.name===c?o[p]:void 0,f=r.tests.slice(d?.firstCase??r.tests.length),l=a==="fail"&&i.failureType!=="subtestsFailed"&&i.skip===void 0;if(o=o.slice(0,p),vt(i)||d===void 0&&a==="fail"){l&&r.suiteErrors.push(xe(i,`${s.get(u)??""}
${i.message}`));continue}if(i.skip!==void 0)for(let h of f)h.status="skipped";if(i.isSuite&&(i.skip===void 0||f.length>0)){if(!l)continue;r.suiteErrors.push(xe(i,`${c}: ${i.message}`));for(let h of f)n.has(h)&&(h.synthetic=!0);continue}let y=An(i,o,f);i.failureType==="cancelledByParent"&&n.add(y),r.tests.push(y)}return r.suiteErrors.push(...Mn(t)),r}function Fn(e){try{return w(jn).parse(JSON.parse(e))}catch(t){throw new O("Its events are incomplete.","Check that nothing ends the process early.",{cause:t})}}function vt(e){return e.nesting===0&&e.namesFile&&e.line===1&&e.column===1}function An(e,t,r){let s=e.type==="pass"&&r.length>0&&r.every(i=>i.status==="skipped"),n=e.type==="pass"?"passed":"failed",o=e.skip??e.message;return{name:e.name,suite:t.map(i=>i.name),status:e.skip!==void 0||s?"skipped":n,...e.file&&{file:e.file},...e.line?{line:e.line}:{},...o&&{message:o}}}function xe({file:e},t){return{message:t.trim(),...e&&{file:e}}}function Mn(e){let t=new Map,r=new Set;for(let n of e){if(vt(n)){n.type==="fail"&&r.add(n.file);continue}let o=JSON.stringify([n.file,n.line,n.name]),i=t.get(o)??[];t.set(o,i),n.type==="enqueue"&&i.push(n),(n.type==="pass"||n.type==="fail")&&i.pop()}return[...new Map([...t.values()].flat().reverse().map(n=>[n.file,n])).values()].filter(n=>!r.has(n.file)).map(n=>xe(n,`The process ended before "${n.name}" had finished.`))}var Ct=`import { openSync, writeFileSync } from 'node:fs';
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
`;var jt="node_modules/reporter.mjs",In=/(\bfrom|\b(require|import)\s*\()\s*['"]node:test['"]/,Ln=/\.[cm]?[jt]sx?$/,be="--test-reporter-destination=stdout",zn=40,Nt={async instrument(e,t){let r=Te(e);if(r===void 0)return;let s=e.slice(1,r),o=s.some(p=>p.value==="--test")||Wn(e,r)?"certain":await Dn(e[r],t);if(o===void 0)return;let i=[...Un(`${t.surroundings} ${Fe(s)}`),R(`--test-reporter="file://$${k}/${jt}?"${J}`),R(`--test-reporter-destination=${J}/unused`)],a=s.filter(p=>p.value!=="--watch"),c=a.at(-1)?.value==="--"?a.length-1:a.length;return{words:[...e.slice(0,1),...a.slice(0,c),...i,...a.slice(c),...e.slice(r)],optional:o==="likely"}},supportFiles:()=>({[jt]:Ct}),read:wt};function Un(e){if(e.includes("--test-reporter-destination"))return[];if(e.includes("--test-reporter"))return[g(be)];let t=["(*--test-reporter-destination*)",`(*--test-reporter*) echo ${be}`,`(*) echo --test-reporter=spec ${be}`];return[R(`$(case "\${NODE_OPTIONS-}" in ${t.join(";; ")};; esac)`)]}function Wn(e,t){return e[t]?.dynamic===!0&&e.some(r=>r.value==="--test")}async function Dn(e,{dir:t,files:r}){if(e===void 0||e.dynamic)return;let s=Se.join(t,e.value),n=[s,`${s}.js`,Se.join(s,"index.js")].find(c=>r.paths.includes(c));if(n===void 0)return;let o=async c=>In.test(await r.read(c)??"");if(await o(n))return"certain";if(!/test|spec/i.test(n))return;let i=Se.dirname(n),a=r.paths.filter(c=>Ln.test(c)&&(i==="."?/test|spec/i.test(c):c.startsWith(`${i}/`)));for(let c of a.slice(0,zn))if(await o(c))return"likely"}var $e="FORGEGATE_PYTEST_REPORT",Ft=`import json
import os

import pytest

# Taken out, so that neither a worker of pytest-xdist nor a pytest that a test starts writes the report.
destination = os.environ.pop("${$e}", None)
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
`;var At="forgegate_pytest",Mt="pytest/launch.sh",Hn=/^(python[\d.]*|pypy[\d.]*|coverage|uv|poetry|pdm|pipenv)$/,Gn=/^--(collect-only|co|version|help|fixtures|markers)$/,It={async instrument(e){let t=Jn(e);if(t===void 0||e.slice(t).some(({value:s})=>Gn.test(s)))return;let r=["-p",At,"--continue-on-collection-errors"].map(g);return{words:j(Mt,[...e.slice(0,t),...r,...e.slice(t)])}},supportFiles:()=>({[`pytest/${At}.py`]:Ft,[Mt]:v(`${$e}=$report PYTHONPATH=\${PYTHONPATH:+$PYTHONPATH:}\${0%/*} exec "$@"`)}),read:ae};function Jn(e){if(/^py\.?test(-3)?$/.test(b(e[0])))return 1;if(!Hn.test(b(e[0])))return;let t=e.findIndex(({value:r},s)=>{let n=e.slice(0,s).map(o=>o.value);return r==="pytest"&&(n.at(-1)==="-m"||n[1]==="run"&&n.at(-1)!=="--with")});return t===-1?void 0:t+1}import{join as Vn}from"node:path";var Bn=new Set(["bench","list","init","typecheck","--version","--help","--clearCache"]),qn=/^(-w|--(watch|no-watch|run|ui|includeTaskLocation)(=.*)?)$/,Yn=3,zt={async instrument(e,{number:t}){let r=N(e,"vitest");if(r===void 0||Bn.has(e[r]?.value??""))return;let s=["watch","dev"].includes(e[r]?.value??""),n=$(e.slice(s?r+1:r),["--outputFile.json"]),{rest:o,values:i}=$(n.rest,["--outputFile"]),a=$(o,["--reporter"]).values.map(y=>y.value),c=i.at(-1),p=a.includes("json"),u=a.filter(y=>y!=="json"&&/^[\w-]+$/.test(y)),d=[...c?u.map(y=>R(`--outputFile.${y}=${c.text}`)):[],...a.length===0?[g("--reporter=default")]:[],...p?[]:[g("--reporter=json")],g("--run"),R(`$(cat "$${k}/${Lt(t)}")`),R(`--outputFile.json=${W}`)],f=o.filter(y=>!qn.test(y.value)),l=Z(f,"--");return{words:[...e.slice(0,r),...f.slice(0,l),...d,...f.slice(l)],copyTo:n.values.at(-1)??(p?c:void 0)}},supportFiles({dir:e,number:t}){let r=P(e).map(n=>L(S(Vn(n,"node_modules/vitest/package.json")))).find(n=>n!==void 0),s=Number.parseInt(r?.version??"0",10);return{[Lt(t)]:s>=Yn?"--includeTaskLocation":""}},read:ee};function Lt(e){return`vitest-flags-${e}`}var F={Jest:Tt,Vitest:zt,Mocha:Ot,"node:test":Nt,pytest:It,"go test":Rt,"cargo test":gt,Maven:kt};async function Ui(e,t){for(let r of Object.keys(F)){let s=await F[r].instrument(e,t);if(s!==void 0)return{...s,runner:r}}}function Ht(e,t){for(let r of Vt(e,t))Qn(K(t.dir,r),{force:!0})}async function Gt(e,t){let{readReport:r}=await import("./read-DO6P6VFY.js"),{checkout:s}=t,n=Vt(e,s);if(n.length===0)return{reportProblem:`The command wrote no file that matches ${e}.`};let o=[];for(let i of n)try{let a=r(X(K(s.dir,i)));o.push(le(a,t,es(i)))}catch(a){return{reportProblem:`${i} could not be read. ${A(a)}`}}return{report:Bt(o)}}function Jt(e,t,r){let s=ke(t)?Kn(t):[],n=[],o=[];for(let[a,c]of e.entries()){let p=s.filter(u=>u.startsWith(`report-${a}.`));p.length===0&&o.push(c.command);for(let u of p){let d=K(t,u,U);if(!ke(d)){if(c.optional)continue;return{reportProblem:`\`${c.command}\` was started but wrote no report.`}}try{let l=F[c.runner].read(X(d),{checkout:r.checkout.dir,dir:c.dir,reportPath:d});l.stoppedEarly&&o.push(c.command),n.push(le(l,r))}catch(f){return{reportProblem:`The report of \`${c.command}\` could not be read. ${A(f)}`}}}}return n.length>0?{report:Bt(n),...o.length>0&&{unreached:o}}:{reportProblem:`The command ended without a report from ${e.map(a=>`\`${a.command}\``).join(" or ")}.`}}function Vt(e,t){let r=Dt.normalize(e),{base:s,isGlob:n}=_e.default.scan(r),o=(0,_e.default)(r,{dot:!0}),i=n?D(K(t.dir,s)).map(c=>Dt.join(s,c)).filter(c=>o(c)):[r],a=Ut(t.dir);return i.filter(c=>{let p=K(a,c);return ke(Wt(p))&&H(a,Ut(Wt(p)))&&Zn(p)})}function Zn(e){return Xn(e,{throwIfNoEntry:!1})?.isDirectory()===!1}function es(e){return e.split("/").map((t,r,s)=>s.slice(0,r).join("/"))}function Bt(e){return{tests:e.flatMap(t=>t.tests),suiteErrors:e.flatMap(t=>t.suiteErrors)}}import{mkdirSync as ts,mkdtempSync as rs,realpathSync as qt,rmSync as ns,writeFileSync as Pe}from"node:fs";import{delimiter as Yt,dirname as ss,join as _}from"node:path";var os={CI:"true",HUSKY:"0",pnpm_config_verify_deps_before_run:"false"};async function ce(e,{purpose:t,checkout:r,env:s,pathPrefix:n=[],...o},i){let a=rs(_(r.root,`${t}-`));for(let[f,l]of e.scripts.entries())Pe(_(a,Re(f)),is(l,a,r));for(let[f,l]of e.runners.entries()){let h=F[l.runner].supportFiles?.({dir:_(r.dir,l.dir),number:f})??{};for(let[T,E]of Object.entries(h))ts(ss(_(a,T)),{recursive:!0}),Pe(_(a,T),E)}let c=_(r.dir,e.dir),p=P(e.dir).map(f=>_(r.dir,f,"node_modules",".bin")),u=as(e,r),d=e.scripts[e.entry]?.shell??"sh";i.onEvent({type:"command",purpose:t,command:e.display});try{let f=await i.runner.run({...o,script:`${I(d)} ${I(_(a,Re(e.entry)))}`,cwd:c,writable:r.root,env:{...os,INIT_CWD:c,...s},pathPrefix:[...p,...n],signal:i.signal});return{...f,output:ze({checkout:r,readable:o.readable})(f.output),scratch:a}}finally{u()}}function is(e,t,r){let s=[`${k}=${I(t)}`];if(e.package!==void 0){let n=_(r.dir,e.package.dir),o=_(n,"package.json"),{name:i="",version:a=""}=L(S(o))??{},c={npm_package_name:i,npm_package_version:a,npm_package_json:o,...e.package.env},p=P(e.package.dir).map(u=>_(r.dir,u,"node_modules",".bin"));s.push(`cd ${I(n)} || exit`,`export PATH=${I(p.join(Yt))}"${Yt}$PATH"`,...Object.entries(c).map(([u,d])=>`export ${u}=${I(d)}`))}return`${s.join("; ")}; ${e.text}
`}function as({pinnedScripts:e={}},t){let r=new Map,s=(n,o)=>{S(n)===void 0||!H(qt(t.dir),qt(n))||(ns(n),Pe(n,o,{flag:"wx"}))};for(let[n,o]of Object.entries(e)){let i=_(t.dir,n,"package.json"),a=S(i),c=L(a)?.scripts;a===void 0||c===void 0||JSON.stringify(Object.fromEntries(c))!==JSON.stringify(o)&&(r.set(i,a),s(i,`${JSON.stringify({...JSON.parse(a.trimStart()),scripts:o},null,2)}
`))}return()=>{for(let[n,o]of r)s(n,o)}}var Xt=/Cannot find (module|package)|Could not (find|locate|resolve)|Failed to (resolve|load)|ENOENT/i;async function Zt(e,t,r,s){if(r.failure!==void 0)return r.failure;for(let o of e.notices)s.onEvent({type:"notice",text:o});let n=[];for(let o of e.parts){let i={purpose:"setup",checkout:t,readable:r.readable,...r.toolkits?.[o.root],timeoutMs:e.timeoutMs},a=await cs(o,i,s);if(n.push({run:a,counted:o.report!==void 0||o.test.runners.length>0}),a.step!=="test"||a.timedOut)break}return at(e.display,n)}async function cs(e,t,r){if(t.readable.length===0||!rt(e.test)){let n=await Kt(e,t,r);if(!tr(n,t))return n}return r.onEvent({type:"notice",text:"A tool cannot work with linked packages, so the reused install is copied into it."}),await st(t.checkout.dir,t.readable),Kt(e,{...t,readable:[]},r)}async function Kt(e,t,r){if(e.setup!==void 0){let i=await ce(e.setup,t,r);if(i.exitCode!==0)return er("setup",e.setup,i)}let s=await Qt(e,t,r);if(e.build===void 0||!ps(s)||tr(s,t))return s;r.onEvent({type:"notice",text:"The tests could not find a file, so the build script runs once. Set test.setup to choose this step."});let o=await ce(e.build,t,r);return o.exitCode===0?Qt(e,t,r):{...s,output:`${s.output}
The build (${e.build.display}) failed too:
${o.output}`}}async function Qt(e,t,r){let{checkout:s}=t;e.report!==void 0&&Ht(e.report,s);let n=await ce(e.test,{...t,purpose:"test"},r),o=e.report===void 0?Jt(e.test.runners,n.scratch,t):await Gt(e.report,t),c=e.test.runners.some(({runner:p})=>F[p].ignoresFailures)&&o.report?.tests.some(({status:p})=>p==="failed")&&n.exitCode===0?1:n.exitCode;return{...er("test",e.test,{...n,exitCode:c}),...o}}function er(e,t,{exitCode:r,timedOut:s,output:n}){return{command:t.display,step:e,exitCode:r,timedOut:s,output:n}}function tr(e,{readable:t}){return t.length>0&&nt(e)}function ps({report:e,output:t,exitCode:r,timedOut:s}){return s?!1:e===void 0?r!==0&&Xt.test(t):e.tests.length===0&&e.suiteErrors.length===0?!0:[...e.suiteErrors,...e.tests.filter(o=>o.status==="failed")].some(({message:o=""})=>Xt.test(o))}var us=6e4;async function ya(e,{checkout:t,install:r},{goTests:s=[],timeoutMs:n=e.timeoutMs},o){let i=s.join("|"),a={[ie]:i.length>us?"":i},c={...o,onEvent:()=>{}},p=[];for(let f of e.parts){let l=r.toolkits?.[f.root]??{env:{},pathPrefix:[]},y={[f.root]:{...l,env:{...l.env,...a}}},h={...e,parts:[{...f,test:f.partial}],timeoutMs:n},T=await Zt(h,t,{...r,toolkits:y},c);if(T.timedOut||T.step!=="test")return T;p.push(T)}let u=p.flatMap(({report:f})=>f??[]),d=p.filter(({report:f},l)=>!f&&e.parts[l]?.test.runners.length!==0);return{command:e.display,step:"test",exitCode:0,timedOut:!1,output:p.map(({output:f})=>f).join(`
`),...u.length>0&&{report:{tests:u.flatMap(({tests:f})=>f),suiteErrors:[...u.flatMap(({suiteErrors:f})=>f),...d.map(({reportProblem:f="",output:l})=>({message:`${f}
${l.slice(-2e3)}`}))]}}}}export{gs as a,hs as b,ge as c,ys as d,L as e,Es as f,xs as g,Ye as h,_s as i,Ps as j,Os as k,P as l,k as m,Re as n,no as o,X as p,$n as q,F as r,Ui as s,H as t,js as u,ce as v,Ht as w,Vt as x,es as y,Zt as z,ya as A};
