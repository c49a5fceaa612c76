import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as D}from"./chunk-EEIIOPTJ.js";import{a as Oe}from"./chunk-CZBM5XKT.js";import{g as Se}from"./chunk-AMCOZQOZ.js";import{b as we,c as Q,e as ve,f as Ne,g as Fe}from"./chunk-HCE7KMR5.js";import{l as Jt}from"./chunk-EAX24DZL.js";import{a as Ce,b as W,c as b,e as Ae,f as fe}from"./chunk-EFZC5KRQ.js";import{a as M,b as g,c as R,d as je,e as $,f as S,g as K}from"./chunk-RFLHHM6A.js";import{A as ue,D as X,e as ke,h as m,j as A,l as ce,o as pe,q as C,s as x,u as _e,v as Pe}from"./chunk-KRKJT2ZT.js";import{a as O,b as F}from"./chunk-VSNDRR4G.js";import{e as ae}from"./chunk-PQ7M7EY4.js";var B=ue(m(),pe()).catch({}).transform(e=>new Map(Object.entries(e).filter(t=>typeof t[1]=="string"))),de=m().optional().catch(void 0),Me=C(m()),Vt=_e({name:de,version:de,packageManager:de,scripts:B,config:ue(m(),pe()).catch({}),dependencies:B,devDependencies:B,optionalDependencies:B,peerDependencies:B,workspaces:Pe([Me,x({packages:Me}).transform(e=>e.packages)]).catch([])});function le(e,t){try{return Vt.parse(JSON.parse(e.trimStart()))}catch(r){let o=r instanceof ke?"it is not an object":F(r);throw new O(`${t} cannot be read: ${o}.`,"Make it valid JSON.")}}var Bt=4e3,Z=new Map;function I(e){if(e!==void 0)try{let t=Z.get(e)??le(e,"package.json");return Z.size===Bt&&Z.clear(),Z.set(e,t),t}catch{return}}var qt=/^\s*(echo\s+["']?(Error: )?no tests?\b[^&;|]*((&&|;)\s*exit \d+)?)?\s*$/i;function Ln(e){return!qt.test(e?.scripts.get("test")??"")}function zn(e){let t=[...e.dependencies,...e.devDependencies];return new Map(t.filter(([r])=>!e.optionalDependencies.has(r)))}var Le=ae(Oe(),1),ze=ae(Jt(),1);import{posix as te}from"node:path";var Ie={"pnpm-lock.yaml":"pnpm","yarn.lock":"yarn","npm-shrinkwrap.json":"npm","package-lock.json":"npm","bun.lock":"bun","bun.lockb":"bun"};async function Gn(e){let t=[];for(let n of e.paths){if(te.basename(n)!=="package.json"||n.split("/").includes("node_modules"))continue;let s=await e.read(n),i=n==="package.json"&&s!==void 0?le(s,n):I(s);i!==void 0&&t.push({dir:te.dirname(n),manifest:i})}let r=t.find(({dir:n})=>n==="."),o=Kt([...r?.manifest.workspaces??[],...await Xt(e)]);return{files:e,root:r,packages:t,workspaces:t.filter(({dir:n})=>n!=="."&&o(n)),...await Yt(e,r?.manifest.packageManager),npmrc:Qt(await e.read(".npmrc")??"")}}function Jn(e,t){return P(t).map(r=>e.packages.find(o=>o.dir===r)).find(r=>r!==void 0)}function Vn(e,t){return{...e,manifest:{...e.manifest,scripts:new Map([...e.manifest.scripts,...t])}}}function P(e){let t=te.dirname(e);return t===e?[e]:[e,...P(t)]}async function Yt(e,t=""){let r=Object.values(Ie).find(a=>t.startsWith(`${a}@`)),[o,n]=Object.entries(Ie).find(([a,c])=>e.paths.includes(a)&&(r??c)===c)??[],s=r??n??(e.paths.includes("pnpm-workspace.yaml")?"pnpm":"npm");return s!=="yarn"?{manager:s,lockfile:o}:{manager:(r?!t.startsWith("yarn@1."):(await e.read("yarn.lock"))?.includes(`
__metadata:`))?"berry":"yarn",lockfile:o}}async function Xt(e){let t=await e.read("pnpm-workspace.yaml");if(t===void 0)return[];try{return x({packages:C(m())}).catch({packages:[]}).parse((0,ze.parse)(t)).packages}catch(r){throw new O(`pnpm-workspace.yaml cannot be read: ${F(r)}`,"Make it valid YAML.")}}function Kt(e){let t=s=>te.join(s,".").replace(/\/$/,""),r=e.filter(s=>!s.startsWith("!")).map(t),o=e.filter(s=>s.startsWith("!")).map(s=>t(s.slice(1))),n=(0,Le.default)(r,{ignore:o});return s=>n(s)}function Qt(e){let t=e.split(`
`).map(r=>/^\s*([\w-]+)\s*=\s*(["']?)(.*)\2\s*$/.exec(r.trimEnd()));return new Map(t.flatMap(r=>r?[[r[1]??"",r[3]??""]]:[]))}import{constants as Zt,existsSync as er,readlinkSync as Ue,realpathSync as tr,symlinkSync as rr,unlinkSync as nr}from"node:fs";import{cp as sr}from"node:fs/promises";import{dirname as We,isAbsolute as or,join as He,relative as De}from"node:path";var ir=/\/@fs|outside of Vite serving allow list|Denied ID|error TS(2742|2883)|points out of the filesystem root/,ar=/EROFS.*node_modules/;function Ge({runners:e}){return e.some(({runner:t,command:r})=>t==="Vitest"&&r.includes("--typecheck"))}function Je({exitCode:e,output:t,report:r}){return e!==0&&[t,...(r?.suiteErrors??[]).map(({message:o})=>o)].some(o=>ir.test(o)||ar.test(o))}async function Ve(e,t){let r=Be(e).filter(({target:n})=>er(n)&&t.some(s=>D(s,tr(n)))),o=new Map(r.map(({path:n,target:s})=>[s,n]));for(let{path:n,target:s}of r){let i=P(We(s)).findLast(a=>o.has(a));nr(n),i===void 0?await sr(s,n,{recursive:!0,verbatimSymlinks:!0,mode:Zt.COPYFILE_FICLONE}):rr(De(We(n),He(o.get(i)??i,De(i,s))),n)}}function Be(e){return Ce(e).flatMap(t=>{let r=He(e,t.name);return t.isSymbolicLink()?or(Ue(r))?[{path:r,target:Ue(r)}]:[]:t.isDirectory()&&t.name!==".git"?Be(r):[]})}function Ye(e,t){let r=t.map(({run:a})=>a),[o]=r;if(o!==void 0&&r.length===1)return o;let n=r.find(({step:a,timedOut:c})=>a!=="test"||c);if(n!==void 0)return n;let s=t.find(({run:a,counted:c})=>c&&qe(a)!==void 0)?.run;if(s!==void 0){let{exitCode:a,output:c}=s;return{command:s.command,step:"test",exitCode:a,timedOut:!1,output:c,reportProblem:qe(s)}}let i=r.flatMap(a=>a.unreached??[]);return{command:e,step:"test",exitCode:(r.find(({exitCode:a})=>a!==0)??{exitCode:0}).exitCode,timedOut:!1,output:r.map(({output:a})=>a).join(`
`),report:{tests:r.flatMap(({report:a})=>a?.tests??[]),suiteErrors:r.flatMap(a=>[...a.report?.suiteErrors??[],...cr(a)])},...i.length>0&&{unreached:i}}}function qe({report:e,reportProblem:t="It wrote no report."}){return e===void 0?t:e.suiteErrors.length>0||e.tests.some(({status:o})=>o!=="skipped")?void 0:"It ran no test, and the other commands' tests cannot stand in for its own."}function cr({command:e,exitCode:t,output:r,report:o}){if(o!==void 0&&o.suiteErrors.length>0)return[];let n=o?.tests.some(({status:i})=>i==="failed")??!1;return n===(t!==0)?[]:[{message:`\`${e}\` exited with ${t}, ${n?"though a test failed":"and reported no failed test"}.
${Se(r)}`}]}var be=ae(Oe(),1);import{existsSync as xe,lstatSync as bn,readdirSync as $n,realpathSync as Ot,rmSync as Sn}from"node:fs";import{dirname as Ct,join as Y,posix as jt}from"node:path";import{realpathSync as mr}from"node:fs";import{basename as gr,posix as L,relative as Qe}from"node:path";import{stripVTControlCharacters as hr}from"node:util";import{join as pr}from"node:path";function H(e,t){let r=new Map,o=n=>{let s=new Map;for(let[i,a]of(b(pr(e,n))??"").split(`
`).entries())for(let[,c=""]of a.matchAll(t))s.has(c)||s.set(c,i+1);return r.set(n,s),s};return(n,s)=>(r.get(n)??o(n)).get(s)}var Xe=/^running (\d+) tests?$/m,ur=/^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured.*$/gm,fr=/test (\S.*?)(?: - (?:should panic|compile fail|compile))? \.\.\. (ignored\b)?/g,dr=/^([\p{L}\p{N}_:#]+|\S.* - .*\(line \d+\))$/u;function Ke(e){let t=[],r=e;for(let o=Xe.exec(r);o!==null;o=Xe.exec(r)){let n=Number(o[1]),s=r.slice(o.index),i=[...s.matchAll(ur)].find(p=>p.slice(1).reduce((u,d)=>u+Number(d),0)===n);if(i===void 0)return{cases:t,flaw:"ended before its tests had finished"};let a=lr(s.slice(0,i.index),n);if(!["passed","failed","skipped"].every((p,u)=>a.filter(d=>d.status===p).length===Number(i[u+1])))return{cases:t,flaw:"printed results that do not add up to its totals"};for(let p of a)t.push(p);r=s.slice(i.index+i[0].length)}return{cases:t}}function lr(e,t){let[r="",...o]=e.split(/^(?:failures|successes):$/m),n=/^failures:\n((?: {4}.*\n)+)\s*$(?![\s\S])/m.exec(e)?.[1]??"",s=new Set(n.split(`
`).map(p=>p.trim())),i=o.slice(0,-1).join("").split(/^---- (.+) stdout ----$/m),a=[...r.matchAll(fr)];return(a.length===t?a:a.filter(([,p=""])=>dr.test(p))).map(([,p="",u])=>s.has(p)?{title:p,status:"failed",message:i.includes(p)?i[i.indexOf(p)+1]?.trim():""}:{title:p,status:u?"skipped":"passed"})}var yr=x({executable:m().nullable(),manifest_path:m(),target:x({name:m(),src_path:m()})}),Ze=/^\{"reason":.*\n?/gm,Rr=/^(?= {5}Running .*\)$| {3}Doc-tests \S+$)/m,Tr=/^(.+?) - (.*?) ?\(line (\d+)\)$/;function et(e,t){let r=hr(e).replaceAll(`\r
`,`
`),o=(r.match(Ze)??[]).flatMap(c=>Er(c,t)??[]),[n="",...s]=r.replace(Ze,"").split(Rr),i={tests:[],suiteErrors:[]};/^error(\[\w+\])?: /m.test(n)&&s.length===0&&i.suiteErrors.push(xr(n,t));let a=H(t.checkout,/\bfn\s+(?:r#)?([\p{L}\p{N}_]+)/gu);for(let c of s){let p=c.slice(0,c.indexOf(`
`)).trim(),u=o.find(({name:h,program:T})=>p.startsWith("Doc-tests")?p===`Doc-tests ${h}`:p.endsWith(`/${T})`)),{cases:d,flaw:f}=Ke(c);for(let h of d){let T=br(h,u,t)??$r(h,u,a,t);h.message?.includes("Couldn't compile the test.")?i.suiteErrors.push({file:T.file,message:h.message}):i.tests.push(T)}let l=/^error: (doc)?test failed/m.test(c)&&!d.some(h=>h.status==="failed");if(f===void 0&&!l)continue;let y=`The test program ${f??"failed outside its tests"}.
${c.slice(-4e3)}`;i.suiteErrors.push({message:y,...u&&{file:u.entry}})}return i}function Er(e,{checkout:t}){try{let{executable:r,manifest_path:o,target:n}=yr.parse(JSON.parse(e)),s=mr(t),i=Qe(s,n.src_path);if(i.startsWith(".."))return;let a=L.dirname(Qe(s,o));return{name:n.name.replaceAll("-","_"),program:gr(r??""),entry:i,packageDir:a}}catch{return}}function xr(e,t){let r=e.slice(e.search(/^error/m)),o=tt(/^ *--> (.+):\d+:\d+$/m.exec(r)?.[1]??"",t.dir,t);return{message:r,...o&&{file:o}}}function tt(e,t,{checkout:r}){return P(t).map(o=>L.join(o,e)).find(o=>!o.startsWith("..")&&b(L.join(r,o))!==void 0)}function br({title:e,...t},r,o){let[,n,s,i]=Tr.exec(e)??[];if(n===void 0)return;let a=tt(n,r?.packageDir??o.dir,o)??n;return{name:s||L.basename(n),suite:["doc-tests"],file:a,line:Number(i),...t}}function $r({title:e,...t},r,o,{checkout:n}){let s=e.replaceAll("r#","").split("::"),i=s.pop()??e;if(r===void 0)return{name:i,suite:s,...t};let a=s.flatMap((u,d)=>{let f=L.join(L.dirname(r.entry),...s.slice(0,d+1));return[`${f}.rs`,`${f}/mod.rs`]}),c=[r.entry,...a].reverse(),p=c.find(u=>o(u,i)!==void 0)??c.find(u=>b(L.join(n,u))!==void 0)??r.entry;return{name:i,suite:s,file:p,line:o(p,i),...t}}var k="forgegate_scratch";function me(e){return`script-${e}.sh`}var z="report.json",G='"$forgegate_report"',U=`${G}/${z}`;function ys(e,t,r){let o=`forgegate_report=$(mktemp -d "$${k}/report-${t}.XXXXXX")`;if(r===void 0)return`{ ${o} && ${e}; }`;let n=`mkdir -p "$(dirname ${r.text})" && cp ${U} ${r.text}`;return`{ ${o} && ${e}; forgegate_code=$?; ${n}; (exit $forgegate_code); }`}function w(e,t){return[g("sh"),R(`"$${k}/${e}"`),R(U),...t]}function j(e){return`report=$1; shift
${e}
`}var re='{ "$@" 2>&1; echo $? >"$report.code"; } | tee "$report"',ne='exit "$(cat "$report.code")"';var rt="cargo-test.sh",Sr=/^--(no-run|list|help)$/,kr=/^(-q|-v+|--(quiet|verbose|no-fail-fast|no-?capture|show-output))$/,_r="export CARGO_TERM_QUIET=false CARGO_TERM_VERBOSE=false; unset RUST_TEST_NOCAPTURE",nt={async instrument(e){let t=e[1]?.value.startsWith("+")?3:2;if($(e[0])!=="cargo"||e[t-1]?.value!=="test")return;let r=e.slice(t).filter(({value:a})=>!kr.test(a));if(r.some(({value:a})=>Sr.test(a)))return;let o=K(r,"--"),n=["--no-fail-fast","--message-format=json-render-diagnostics"].map(g),s=S(r.slice(0,o),["--message-format"]).rest,i=S(r.slice(o+1),["--format"]).rest;return{words:w(rt,[...e.slice(0,t),...n,...s,g("--"),...i])}},supportFiles:()=>({[rt]:j(`${_r}
${re} | grep -av '^{"reason":'
${ne}`)}),read:et};import{join as Pr,posix as J}from"node:path";var st="go-test.sh",ot="go-test-json.sh",Or=/^--?(c|list(=.*)?|n)$/,Cr=/^--?failfast(=true)?$/,se="FORGEGATE_GO_TESTS",jr=R(`\${${se}:+"-run=^($${se})\\$"}`),it={async instrument(e){if($(e[0])!=="go"||e[1]?.value!=="test")return;let t=e.slice(2).filter(({value:i})=>!Cr.test(i));if(t.some(({value:i})=>Or.test(i)))return;let{rest:r,values:o}=S(t,["-C"]),n=[...o.flatMap(i=>[g("-C"),i]),g("-json"),g("-count=1"),jr],s=t.some(({value:i})=>i==="-json");return{words:w(s?ot:st,[...e.slice(0,2),...n,...r])}},supportFiles:()=>({[st]:j('exec "$@" >"$report"'),[ot]:j('"$@" >"$report"; code=$?; cat "$report"; exit $code')}),read(e,{checkout:t,dir:r}){let o=we(e),n=o.tests.some(({message:s=""})=>/^panic: /m.test(s));return{...wr(o,t,r),stoppedEarly:n}}};function wr({tests:e,suiteErrors:t},r,o){let n=W(r),s=vr(n,r,o),i=H(r,/^func\s+([\p{L}\p{N}_]+)\s*\(/gu),a=c=>{let[p=""]=c.name.split("/"),u=s.get(c.suite[0]??"")?.find(d=>i(d,p)!==void 0);return u===void 0?c:{...c,file:u,line:i(u,p)}};return{tests:e.map(a),suiteErrors:t.map(c=>{let p=J.join(o,/^(\S+\.go):\d+:\d+: /m.exec(c.message)?.[1]??"");return n.includes(p)?{...c,file:p}:c})}}function vr(e,t,r){let o=e.filter(s=>J.basename(s)==="go.mod").map(s=>({prefix:s.slice(0,-6),name:/^\s*module\s+"?([^\s"]+)/m.exec(b(Pr(t,s))??"")?.[1]??""})).sort((s,i)=>i.prefix.length-s.prefix.length),n=new Map;for(let s of e.filter(i=>i.endsWith("_test.go"))){let i=o.find(({prefix:p})=>s.startsWith(p));if(i===void 0)continue;let a=J.join(i.name,J.dirname(s.slice(i.prefix.length))),c=n.get(a)??[];n.set(a,J.join(i.prefix,"go.mod")===J.join(r,"go.mod")?[s,...c]:[...c,s])}return n}var Nr=new Set(["node","nodejs","tsx"]),Fr=new Set(`-r --require --import --loader --experimental-loader -C --conditions --env-file --env-file-if-exists --tsconfig
   --disable-warning --unhandled-rejections --title --experimental-config-file --test-reporter --test-timeout
   --test-reporter-destination --test-name-pattern --test-skip-pattern --test-concurrency --test-shard --test-isolation
   --experimental-test-isolation --test-global-setup --test-coverage-include --test-coverage-exclude
   --test-coverage-lines --test-coverage-branches --test-coverage-functions --max-old-space-size`.split(/\s+/));function ge(e){if(!Nr.has($(e[0])))return;let t=1;for(let r=e[t];r?.value.startsWith("-");r=e[t])t+=Fr.has(r.value)?2:1;return Math.min(t,e.length)}function v(e,t){let r=ge(e);if(r===void 0)return $(e[0]).split("@")[0]===t?1:void 0;let o=e.findIndex((a,c)=>c>=r&&(a.value.includes(t)||!/^[-$]/.test(a.value))),n=e[o]?.value??"",s=n.includes("node_modules/")&&$(e[o]).replace(/\.[cm]?js$/,"")===t,i=e[o]?.dynamic&&new RegExp(`[ /]${t}[)\`]?$`).test(n);return s||i?o+1:void 0}var Ar=["react-scripts","craco","react-app-rewired","tsdx","dts","kcd-scripts"],Mr=/^--(clearCache|showConfig|listTests|version|help|init)$/,Ir=/^--(watch|watchAll|watch-all|json|testLocationInResults)(=.*)?$/,at={async instrument(e){let t=Lr(e);if(t===void 0||e.slice(t).some(s=>Mr.test(s.value)))return;let{rest:r,values:o}=S(e.slice(t),["--outputFile","--output-file"]),n=[g("--json"),g("--testLocationInResults"),R(`--outputFile=${U}`)];return{words:[...e.slice(0,t),...n,...r.filter(s=>!Ir.test(s.value))],copyTo:o.at(-1)}},read:Q};function Lr(e){let t=Ar.map(o=>v(e,o)).find(o=>o!==void 0);if(t===void 0)return v(e,"jest");let r=e.findIndex((o,n)=>n>=t&&!o.value.startsWith("-"));return e[r]?.value==="test"?r+1:void 0}import{lstatSync as Wr}from"node:fs";import{join as pt}from"node:path";import{stripVTControlCharacters as Dr}from"node:util";import{lstatSync as zr,readFileSync as Ur}from"node:fs";function ct(e){let[t,r]=e;return he(t===255&&r===254||t!==0&&r===0?"utf-16le":t===254&&r===255||t===0&&r!==0?"utf-16be":"utf-8",e)}function he(e,t){return new TextDecoder(e).decode(t)}function q(e){let t=zr(e);if(!t.isFile())throw new O("It is not a regular file.","Have the runner write the report itself.");return ve(t.size),ct(Ur(e))}var Hr=/^(|.*\/)[^/]+\/(?:surefire|failsafe)-reports\/TEST-[^/]*\.xml$/,Gr=/\/(test-)?classes\//,ut=/\.(java|kt|groovy|scala)$/,Jr=/^\[ERROR\] .*(COMPILATION ERROR|Failed to execute goal|forked VM terminated|(error|timeout) in the fork|Error occurred in starting fork|The build could not read)/m;function ft(e,{checkout:t,reportPath:r}){let o=W(t),n=u=>Wr(u).mtimeMs,[s,i]=[n(`${r}.start`),n(`${r}.end`)],a=o.filter(u=>ut.test(u)),c=H(t,/\b(?:void|fun|def)\s+([\p{L}\p{N}_$]+)\s*\(/gu),p={tests:[],suiteErrors:qr(e)};for(let u of o){let d=Hr.exec(u)?.[1];if(d===void 0||Gr.test(u))continue;let f=n(pt(t,u));if(f<=s||f>i)continue;let{tests:l,suiteErrors:y}=Ne(Fe(q(pt(t,u)))),h=new Set(l.map(({suite:E})=>E[0])),T=new Map([...h].map(E=>[E,Br(E??"",d,a)]));p.suiteErrors.push(...y);for(let E of l){let V=T.get(E.suite[0]),Gt=V===void 0?{}:{file:V,line:c(V,E.name.replace(/[([{].*/s,""))};Vr(E)?p.suiteErrors.push({message:E.message??`${E.suite[0]} failed.`,...V&&{file:V}}):p.tests.push({...E,...Gt})}}return p}function Vr({name:e,suite:t,status:r,synthetic:o}){return r==="failed"&&(o===!0||e===""||e===t[0])}function Br(e,t,r){let o=`/${e.replace(/\$.*/,"").replaceAll(".","/")}`,n=r.filter(s=>s.startsWith(t)&&`/${s.replace(ut,"")}`.endsWith(o));return n.find(s=>s.startsWith(`${t}src/test/`))??n[0]}function qr(e){let t=Dr(e),r=t.search(Jr);if(r===-1)return[];let o=t.slice(r),n=/^\[ERROR\] (\/.+\.java):\[\d+/m.exec(o)?.[1];return[{message:o,...n&&{file:n}}]}var Yr="FORGEGATE_BROKEN_MVNW",dt="maven.sh",Xr=/^(test|package|integration-test|verify|install|surefire:test)$/,Kr=/^-D(skipTests|maven\.test\.skip)(=true)?$/,Qr=`case $1 in *mvnw) [ -z "$${Yr}" ] || { shift; set -- mvn "$@"; };; esac`,lt={async instrument(e){let t=o=>e.some(({value:n})=>o.test(n));if(!/^mvnw?$/.test($(e[0]))||!t(Xr)||t(Kr))return;let r=["--batch-mode","--fail-at-end","-Dmaven.test.failure.ignore=true"].map(g);return{words:w(dt,[...e,...r])}},supportFiles:()=>({[dt]:j([Qr,': >"$report.start"',re,': >"$report.end"',ne].join(`
`))}),read:ft,ignoresFailures:!0};var Zr=x({tests:C(x({name:m(),suite:C(m()),status:X(["passed","failed","skipped"]),file:m().optional(),line:A().optional(),message:m().optional()})),suiteErrors:C(x({message:m(),file:m().optional()})),unfinished:A()});function oe(e){let{tests:t,suiteErrors:r,unfinished:o}=en(e);return o<=0?{tests:t,suiteErrors:r}:r.length>0||t.some(({status:s})=>s==="failed")?{tests:t,suiteErrors:r,stoppedEarly:!0}:{tests:t,suiteErrors:[{message:`The run ended before ${o} of its tests had finished.`}]}}function en(e){try{return Zr.parse(JSON.parse(e))}catch(t){throw new O("It is incomplete.","Check that nothing ends the process early.",{cause:t})}}var mt=`const { writeFileSync } = require('fs');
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
  writeFileSync(join(__dirname, '..', folder[1], '${z}'), stringify({ tests, suiteErrors, unfinished }));
});
`;var gt="node_modules/mocha-reporter.cjs",tn=/^(init|-V|-h|--(version|help|list-reporters|list-interfaces))$/,rn=/^--dry-?run/i,ht={async instrument(e){let t=v(e,"mocha")??v(e,"_mocha");if(t===void 0)return;let{rest:r}=S(e.slice(t),["--reporter","-R"]);if(tn.test(r[0]?.value??"")||r.some(({value:s})=>rn.test(s)))return;let o=[g("--reporter"),R(`"$${k}/${gt}"`),g("--reporter-options"),R(`forgegate=$(basename ${G})`)],n=r.filter(({value:s})=>s!=="--watch"&&s!=="-w");return{words:[...e.slice(0,t),...o,...n]}},supportFiles:()=>({[gt]:mt}),read:oe};import{posix as Re}from"node:path";var nn=x({type:X(["enqueue","start","pass","fail","stderr"]),name:m().default(""),nesting:A().int().min(0).default(0),file:m().optional(),line:A().optional(),column:A().optional(),namesFile:ce().default(!1),isSuite:ce().default(!1),skip:m().optional(),failureType:m().optional(),message:m().optional()}),sn=4e3;function yt(e){let t=on(e),r={tests:[],suiteErrors:[]},o=new Map,n=new Set,s=[];for(let i of t){let{type:a,name:c,nesting:p,file:u}=i;if(a==="stderr"&&o.set(u,`${o.get(u)??""}${i.message}`.slice(-sn)),a==="start"&&(s=[...s.slice(0,p),{name:c,firstCase:r.tests.length}]),a!=="pass"&&a!=="fail")continue;let d=s[p]?.name===c?s[p]:void 0,f=r.tests.slice(d?.firstCase??r.tests.length),l=a==="fail"&&i.failureType!=="subtestsFailed"&&i.skip===void 0;if(s=s.slice(0,p),Rt(i)||d===void 0&&a==="fail"){l&&r.suiteErrors.push(ye(i,`${o.get(u)??""}
${i.message}`));continue}if(i.skip!==void 0)for(let h of f)h.status="skipped";if(i.isSuite&&(i.skip===void 0||f.length>0)){if(!l)continue;r.suiteErrors.push(ye(i,`${c}: ${i.message}`));for(let h of f)n.has(h)&&(h.synthetic=!0);continue}let y=an(i,s,f);i.failureType==="cancelledByParent"&&n.add(y),r.tests.push(y)}return r.suiteErrors.push(...cn(t)),r}function on(e){try{return C(nn).parse(JSON.parse(e))}catch(t){throw new O("Its events are incomplete.","Check that nothing ends the process early.",{cause:t})}}function Rt(e){return e.nesting===0&&e.namesFile&&e.line===1&&e.column===1}function an(e,t,r){let o=e.type==="pass"&&r.length>0&&r.every(i=>i.status==="skipped"),n=e.type==="pass"?"passed":"failed",s=e.skip??e.message;return{name:e.name,suite:t.map(i=>i.name),status:e.skip!==void 0||o?"skipped":n,...e.file&&{file:e.file},...e.line?{line:e.line}:{},...s&&{message:s}}}function ye({file:e},t){return{message:t.trim(),...e&&{file:e}}}function cn(e){let t=new Map,r=new Set;for(let n of e){if(Rt(n)){n.type==="fail"&&r.add(n.file);continue}let s=JSON.stringify([n.file,n.line,n.name]),i=t.get(s)??[];t.set(s,i),n.type==="enqueue"&&i.push(n),(n.type==="pass"||n.type==="fail")&&i.pop()}return[...new Map([...t.values()].flat().reverse().map(n=>[n.file,n])).values()].filter(n=>!r.has(n.file)).map(n=>ye(n,`The process ended before "${n.name}" had finished.`))}var Tt=`import { openSync, writeFileSync } from 'node:fs';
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
  report = openSync(join(decodeURIComponent(new URL(import.meta.url).search.slice(1)), '${z}'), 'wx');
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
`;var Et="node_modules/reporter.mjs",pn=/(\bfrom|\b(require|import)\s*\()\s*['"]node:test['"]/,un=/\.[cm]?[jt]sx?$/,Te="--test-reporter-destination=stdout",fn=40,xt={async instrument(e,t){let r=ge(e);if(r===void 0)return;let o=e.slice(1,r),s=o.some(p=>p.value==="--test")||ln(e,r)?"certain":await mn(e[r],t);if(s===void 0)return;let i=[...dn(`${t.surroundings} ${je(o)}`),R(`--test-reporter="file://$${k}/${Et}?"${G}`),R(`--test-reporter-destination=${G}/unused`)],a=o.filter(p=>p.value!=="--watch"),c=a.at(-1)?.value==="--"?a.length-1:a.length;return{words:[...e.slice(0,1),...a.slice(0,c),...i,...a.slice(c),...e.slice(r)],optional:s==="likely"}},supportFiles:()=>({[Et]:Tt}),read:yt};function dn(e){if(e.includes("--test-reporter-destination"))return[];if(e.includes("--test-reporter"))return[g(Te)];let t=["(*--test-reporter-destination*)",`(*--test-reporter*) echo ${Te}`,`(*) echo --test-reporter=spec ${Te}`];return[R(`$(case "\${NODE_OPTIONS-}" in ${t.join(";; ")};; esac)`)]}function ln(e,t){return e[t]?.dynamic===!0&&e.some(r=>r.value==="--test")}async function mn(e,{dir:t,files:r}){if(e===void 0||e.dynamic)return;let o=Re.join(t,e.value),n=[o,`${o}.js`,Re.join(o,"index.js")].find(c=>r.paths.includes(c));if(n===void 0)return;let s=async c=>pn.test(await r.read(c)??"");if(await s(n))return"certain";if(!/test|spec/i.test(n))return;let i=Re.dirname(n),a=r.paths.filter(c=>un.test(c)&&(i==="."?/test|spec/i.test(c):c.startsWith(`${i}/`)));for(let c of a.slice(0,fn))if(await s(c))return"likely"}var Ee="FORGEGATE_PYTEST_REPORT",bt=`import json
import os

import pytest

# Taken out, so that neither a worker of pytest-xdist nor a pytest that a test starts writes the report.
destination = os.environ.pop("${Ee}", None)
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
`;var $t="forgegate_pytest",St="pytest/launch.sh",gn=/^(python[\d.]*|pypy[\d.]*|coverage|uv|poetry|pdm|pipenv)$/,hn=/^--(collect-only|co|version|help|fixtures|markers)$/,kt={async instrument(e){let t=yn(e);if(t===void 0||e.slice(t).some(({value:o})=>hn.test(o)))return;let r=["-p",$t,"--continue-on-collection-errors"].map(g);return{words:w(St,[...e.slice(0,t),...r,...e.slice(t)])}},supportFiles:()=>({[`pytest/${$t}.py`]:bt,[St]:j(`${Ee}=$report PYTHONPATH=\${PYTHONPATH:+$PYTHONPATH:}\${0%/*} exec "$@"`)}),read:oe};function yn(e){if(/^py\.?test(-3)?$/.test($(e[0])))return 1;if(!gn.test($(e[0])))return;let t=e.findIndex(({value:r},o)=>{let n=e.slice(0,o).map(s=>s.value);return r==="pytest"&&(n.at(-1)==="-m"||n[1]==="run"&&n.at(-1)!=="--with")});return t===-1?void 0:t+1}import{join as Rn}from"node:path";var Tn=new Set(["bench","list","init","typecheck","--version","--help","--clearCache"]),En=/^(-w|--(watch|no-watch|run|ui|includeTaskLocation)(=.*)?)$/,xn=3,Pt={async instrument(e,{number:t}){let r=v(e,"vitest");if(r===void 0||Tn.has(e[r]?.value??""))return;let o=["watch","dev"].includes(e[r]?.value??""),n=S(e.slice(o?r+1:r),["--outputFile.json"]),{rest:s,values:i}=S(n.rest,["--outputFile"]),a=S(s,["--reporter"]).values.map(y=>y.value),c=i.at(-1),p=a.includes("json"),u=a.filter(y=>y!=="json"&&/^[\w-]+$/.test(y)),d=[...c?u.map(y=>R(`--outputFile.${y}=${c.text}`)):[],...a.length===0?[g("--reporter=default")]:[],...p?[]:[g("--reporter=json")],g("--run"),R(`$(cat "$${k}/${_t(t)}")`),R(`--outputFile.json=${U}`)],f=s.filter(y=>!En.test(y.value)),l=K(f,"--");return{words:[...e.slice(0,r),...f.slice(0,l),...d,...f.slice(l)],copyTo:n.values.at(-1)??(p?c:void 0)}},supportFiles({dir:e,number:t}){let r=P(e).map(n=>I(b(Rn(n,"node_modules/vitest/package.json")))).find(n=>n!==void 0),o=Number.parseInt(r?.version??"0",10);return{[_t(t)]:o>=xn?"--includeTaskLocation":""}},read:Q};function _t(e){return`vitest-flags-${e}`}var N={Jest:at,Vitest:Pt,Mocha:ht,"node:test":xt,pytest:kt,"go test":it,"cargo test":nt,Maven:lt};async function ei(e,t){for(let r of Object.keys(N)){let o=await N[r].instrument(e,t);if(o!==void 0)return{...o,runner:r}}}function wt(e,t){for(let r of Ft(e,t))Sn(Y(t.dir,r),{force:!0})}async function vt(e,t){let{readReport:r}=await import("./read-GVRY4CVA.js"),{checkout:o}=t,n=Ft(e,o);if(n.length===0)return{reportProblem:`The command wrote no file that matches ${e}.`};let s=[];for(let i of n)try{let a=r(q(Y(o.dir,i)));s.push(fe(a,t,_n(i)))}catch(a){return{reportProblem:`${i} could not be read. ${F(a)}`}}return{report:At(s)}}function Nt(e,t,r){let o=xe(t)?$n(t):[],n=[],s=[];for(let[a,c]of e.entries()){let p=o.filter(u=>u.startsWith(`report-${a}.`));p.length===0&&s.push(c.command);for(let u of p){let d=Y(t,u,z);if(!xe(d)){if(c.optional)continue;return{reportProblem:`\`${c.command}\` was started but wrote no report.`}}try{let l=N[c.runner].read(q(d),{checkout:r.checkout.dir,dir:c.dir,reportPath:d});l.stoppedEarly&&s.push(c.command),n.push(fe(l,r))}catch(f){return{reportProblem:`The report of \`${c.command}\` could not be read. ${F(f)}`}}}}return n.length>0?{report:At(n),...s.length>0&&{unreached:s}}:{reportProblem:`The command ended without a report from ${e.map(a=>`\`${a.command}\``).join(" or ")}.`}}function Ft(e,t){let r=jt.normalize(e),{base:o,isGlob:n}=be.default.scan(r),s=(0,be.default)(r,{dot:!0}),i=n?W(Y(t.dir,o)).map(c=>jt.join(o,c)).filter(c=>s(c)):[r],a=Ot(t.dir);return i.filter(c=>{let p=Y(a,c);return xe(Ct(p))&&D(a,Ot(Ct(p)))&&kn(p)})}function kn(e){return bn(e,{throwIfNoEntry:!1})?.isDirectory()===!1}function _n(e){return e.split("/").map((t,r,o)=>o.slice(0,r).join("/"))}function At(e){return{tests:e.flatMap(t=>t.tests),suiteErrors:e.flatMap(t=>t.suiteErrors)}}import{mkdirSync as Pn,mkdtempSync as On,realpathSync as Mt,rmSync as Cn,writeFileSync as $e}from"node:fs";import{delimiter as It,dirname as jn,join as _}from"node:path";var wn={CI:"true",HUSKY:"0",pnpm_config_verify_deps_before_run:"false"};async function ie(e,{purpose:t,checkout:r,env:o,pathPrefix:n=[],...s},i){let a=On(_(r.root,`${t}-`));for(let[f,l]of e.scripts.entries())$e(_(a,me(f)),vn(l,a,r));for(let[f,l]of e.runners.entries()){let h=N[l.runner].supportFiles?.({dir:_(r.dir,l.dir),number:f})??{};for(let[T,E]of Object.entries(h))Pn(jn(_(a,T)),{recursive:!0}),$e(_(a,T),E)}let c=_(r.dir,e.dir),p=P(e.dir).map(f=>_(r.dir,f,"node_modules",".bin")),u=Nn(e,r),d=e.scripts[e.entry]?.shell??"sh";i.onEvent({type:"command",purpose:t,command:e.display});try{let f=await i.runner.run({...s,script:`${M(d)} ${M(_(a,me(e.entry)))}`,cwd:c,writable:r.root,env:{...wn,INIT_CWD:c,...o},pathPrefix:[...p,...n],signal:i.signal});return{...f,output:Ae({checkout:r,readable:s.readable})(f.output),scratch:a}}finally{u()}}function vn(e,t,r){let o=[`${k}=${M(t)}`];if(e.package!==void 0){let n=_(r.dir,e.package.dir),s=_(n,"package.json"),{name:i="",version:a=""}=I(b(s))??{},c={npm_package_name:i,npm_package_version:a,npm_package_json:s,...e.package.env},p=P(e.package.dir).map(u=>_(r.dir,u,"node_modules",".bin"));o.push(`cd ${M(n)} || exit`,`export PATH=${M(p.join(It))}"${It}$PATH"`,...Object.entries(c).map(([u,d])=>`export ${u}=${M(d)}`))}return`${o.join("; ")}; ${e.text}
`}function Nn({pinnedScripts:e={}},t){let r=new Map,o=(n,s)=>{b(n)===void 0||!D(Mt(t.dir),Mt(n))||(Cn(n),$e(n,s,{flag:"wx"}))};for(let[n,s]of Object.entries(e)){let i=_(t.dir,n,"package.json"),a=b(i),c=I(a)?.scripts;a===void 0||c===void 0||JSON.stringify(Object.fromEntries(c))!==JSON.stringify(s)&&(r.set(i,a),o(i,`${JSON.stringify({...JSON.parse(a.trimStart()),scripts:s},null,2)}
`))}return()=>{for(let[n,s]of r)o(n,s)}}var Lt=/Cannot find (module|package)|Could not (find|locate|resolve)|Failed to (resolve|load)|ENOENT/i;async function Wt(e,t,r,o){if(r.failure!==void 0)return r.failure;for(let s of e.notices)o.onEvent({type:"notice",text:s});let n=[];for(let s of e.parts){let i={purpose:"setup",checkout:t,readable:r.readable,...r.toolkits?.[s.root],timeoutMs:e.timeoutMs},a=await Fn(s,i,o);if(n.push({run:a,counted:s.report!==void 0||s.test.runners.length>0}),a.step!=="test"||a.timedOut)break}return Ye(e.display,n)}async function Fn(e,t,r){if(t.readable.length===0||!Ge(e.test)){let n=await zt(e,t,r);if(!Ht(n,t))return n}return r.onEvent({type:"notice",text:"A tool cannot work with linked packages, so the reused install is copied into it."}),await Ve(t.checkout.dir,t.readable),zt(e,{...t,readable:[]},r)}async function zt(e,t,r){if(e.setup!==void 0){let i=await ie(e.setup,t,r);if(i.exitCode!==0)return Dt("setup",e.setup,i)}let o=await Ut(e,t,r);if(e.build===void 0||!An(o)||Ht(o,t))return o;r.onEvent({type:"notice",text:"The tests could not find a file, so the build script runs once. Set test.setup to choose this step."});let s=await ie(e.build,t,r);return s.exitCode===0?Ut(e,t,r):{...o,output:`${o.output}
The build (${e.build.display}) failed too:
${s.output}`}}async function Ut(e,t,r){let{checkout:o}=t;e.report!==void 0&&wt(e.report,o);let n=await ie(e.test,{...t,purpose:"test"},r),s=e.report===void 0?Nt(e.test.runners,n.scratch,t):await vt(e.report,t),c=e.test.runners.some(({runner:p})=>N[p].ignoresFailures)&&s.report?.tests.some(({status:p})=>p==="failed")&&n.exitCode===0?1:n.exitCode;return{...Dt("test",e.test,{...n,exitCode:c}),...s}}function Dt(e,t,{exitCode:r,timedOut:o,output:n}){return{command:t.display,step:e,exitCode:r,timedOut:o,output:n}}function Ht(e,{readable:t}){return t.length>0&&Je(e)}function An({report:e,output:t,exitCode:r,timedOut:o}){return o?!1:e===void 0?r!==0&&Lt.test(t):e.tests.length===0&&e.suiteErrors.length===0?!0:[...e.suiteErrors,...e.tests.filter(s=>s.status==="failed")].some(({message:s=""})=>Lt.test(s))}var Mn=6e4;async function wi(e,{checkout:t,install:r},{goTests:o=[],timeoutMs:n=e.timeoutMs},s){let i=o.join("|"),a={[se]:i.length>Mn?"":i},c={...s,onEvent:()=>{}},p=[];for(let f of e.parts){let l=r.toolkits?.[f.root]??{env:{},pathPrefix:[]},y={[f.root]:{...l,env:{...l.env,...a}}},h={...e,parts:[{...f,test:f.partial}],timeoutMs:n},T=await Wt(h,t,{...r,toolkits:y},c);if(T.timedOut||T.step!=="test")return T;p.push(T)}let u=p.flatMap(({report:f})=>f??[]),d=p.filter(({report:f},l)=>!f&&e.parts[l]?.test.runners.length!==0);return{command:e.display,step:"test",exitCode:0,timedOut:!1,output:p.map(({output:f})=>f).join(`
`),...u.length>0&&{report:{tests:u.flatMap(({tests:f})=>f),suiteErrors:[...u.flatMap(({suiteErrors:f})=>f),...d.map(({reportProblem:f="",output:l})=>({message:`${f}
${l.slice(-2e3)}`}))]}}}}export{I as a,Ln as b,zn as c,Ie as d,Gn as e,Jn as f,Vn as g,P as h,k as i,me as j,ys as k,q as l,Yr as m,N as n,ei as o,ie as p,wt as q,Ft as r,_n as s,Wt as t,wi as u};
