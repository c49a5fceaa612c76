import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as _e,d as Pe}from"./chunk-ZAPYFPEO.js";import{a as ve,b as D,c as b,e as I,f as g,g as R,h as Ne,i as $,j as S,k as Z,l as Le,m as de}from"./chunk-4DLBFIG5.js";import{a as Ce}from"./chunk-QHST3VE4.js";import{g as ke}from"./chunk-AMCOZQOZ.js";import{b as Fe,c as ee,e as Ae,f as Ie,g as Me}from"./chunk-OKY2L42R.js";import{l as er}from"./chunk-PPJKGFVL.js";import{A as Q,e as Oe,f as m,k as A,l as pe,m as ue,o as w,q as E,s as we,t as je,x as fe}from"./chunk-RAJQDYZQ.js";import{a as O,b as F}from"./chunk-AP5BZYPF.js";import{d as ce}from"./chunk-SPLPXYLV.js";import{mkdtempSync as tr,realpathSync as rr,rmSync as nr}from"node:fs";import{rm as sr}from"node:fs/promises";import{tmpdir as or}from"node:os";import{join as ir}from"node:path";var q=new Set,ze={recursive:!0,force:!0,maxRetries:3};function Ue(){for(let e of q)try{nr(e,ze)}catch{}}function is(){let e=rr(tr(ir(or(),"forgegate-")));return q.size===0&&process.once("exit",Ue),q.add(e),e}async function as(e){await sr(e,ze).catch(()=>{}),q.delete(e)&&q.size===0&&process.off("exit",Ue)}import{existsSync as ar}from"node:fs";import{copyFile as We,mkdir as Ge,writeFile as De}from"node:fs/promises";import{join as M}from"node:path";function He(e,t){return{cwd:e,env:{GIT_INDEX_FILE:t,GIT_WORK_TREE:e}}}async function ls(e,t,r,s){await Ge(r,{recursive:!0});let n=He(r,s);await e.git(["read-tree",t],n),await e.git(["checkout-index","--all","--force","--index"],n)}async function ms(e,t,r,s){let n=M(r,".git");await Pe(["init","--quiet","--template=",`--object-format=${e.objectFormat}`,r],{cwd:e.scratch,env:_e}),await De(M(n,"objects","info","alternates"),`${M(e.privateDir,"objects")}
`),await Ge(M(n,"hooks")),await De(M(n,"HEAD"),`${t}
`),ar(e.shallowFile)&&await We(e.shallowFile,M(n,"shallow")),await We(s,M(n,"index"))}async function gs(e,t,r,s){await e.git(["read-tree","--reset","-u",s],He(t,r))}var X=fe(m(),ue()).catch({}).transform(e=>new Map(Object.entries(e).filter(t=>typeof t[1]=="string"))),le=m().optional().catch(void 0),Je=w(m()),cr=we({name:le,version:le,packageManager:le,scripts:X,config:fe(m(),ue()).catch({}),dependencies:X,devDependencies:X,optionalDependencies:X,peerDependencies:X,workspaces:je([Je,E({packages:Je}).transform(e=>e.packages)]).catch([])});function me(e,t){try{return cr.parse(JSON.parse(e.trimStart()))}catch(r){let s=r instanceof Oe?"it is not an object":F(r);throw new O(`${t} cannot be read: ${s}.`,"Make it valid JSON.")}}function L(e){try{return e===void 0?void 0:me(e,"package.json")}catch{return}}var pr=/^\s*(echo\s+["']?(Error: )?no tests?\b[^&;|]*((&&|;)\s*exit \d+)?)?\s*$/i;function Rs(e){return!pr.test(e?.scripts.get("test")??"")}function Ts(e){let t=[...e.dependencies,...e.devDependencies];return new Map(t.filter(([r])=>!e.optionalDependencies.has(r)))}var Be=ce(Ce(),1),qe=ce(er(),1);import{posix as re}from"node:path";var Ve={"pnpm-lock.yaml":"pnpm","yarn.lock":"yarn","npm-shrinkwrap.json":"npm","package-lock.json":"npm","bun.lock":"bun","bun.lockb":"bun"};async function Ss(e){let t=[];for(let n of e.paths){if(re.basename(n)!=="package.json"||n.split("/").includes("node_modules"))continue;let o=await e.read(n),i=n==="package.json"&&o!==void 0?me(o,n):L(o);i!==void 0&&t.push({dir:re.dirname(n),manifest:i})}let r=t.find(({dir:n})=>n==="."),s=dr([...r?.manifest.workspaces??[],...await fr(e)]);return{files:e,root:r,packages:t,workspaces:t.filter(({dir:n})=>n!=="."&&s(n)),...await ur(e,r?.manifest.packageManager),npmrc:lr(await e.read(".npmrc")??"")}}function ks(e,t){return P(t).map(r=>e.packages.find(s=>s.dir===r)).find(r=>r!==void 0)}function _s(e,t){return{...e,manifest:{...e.manifest,scripts:new Map([...e.manifest.scripts,...t])}}}function P(e){let t=re.dirname(e);return t===e?[e]:[e,...P(t)]}async function ur(e,t=""){let r=Object.values(Ve).find(a=>t.startsWith(`${a}@`)),[s,n]=Object.entries(Ve).find(([a,c])=>e.paths.includes(a)&&(r??c)===c)??[],o=r??n??(e.paths.includes("pnpm-workspace.yaml")?"pnpm":"npm");return o!=="yarn"?{manager:o,lockfile:s}:{manager:(r?!t.startsWith("yarn@1."):(await e.read("yarn.lock"))?.includes(`
__metadata:`))?"berry":"yarn",lockfile:s}}async function fr(e){let t=await e.read("pnpm-workspace.yaml");if(t===void 0)return[];try{return E({packages:w(m())}).catch({packages:[]}).parse((0,qe.parse)(t)).packages}catch(r){throw new O(`pnpm-workspace.yaml cannot be read: ${F(r)}`,"Make it valid YAML.")}}function dr(e){let t=o=>re.join(o,".").replace(/\/$/,""),r=e.filter(o=>!o.startsWith("!")).map(t),s=e.filter(o=>o.startsWith("!")).map(o=>t(o.slice(1))),n=(0,Be.default)(r,{ignore:s});return o=>n(o)}function lr(e){let t=e.split(`
`).map(r=>/^\s*([\w-]+)\s*=\s*(["']?)(.*)\2\s*$/.exec(r.trimEnd()));return new Map(t.flatMap(r=>r?[[r[1]??"",r[3]??""]]:[]))}import{realpathSync as mr}from"node:fs";import{isAbsolute as gr,relative as hr,sep as yr}from"node:path";function G(e,t){let r=hr(e,t);return r!==".."&&!r.startsWith(`..${yr}`)&&!gr(r)}function js(e){try{return mr(e)}catch{return}}import{constants as Rr,existsSync as Tr,readlinkSync as Xe,realpathSync as xr,symlinkSync as Er,unlinkSync as br}from"node:fs";import{cp as $r}from"node:fs/promises";import{dirname as Ye,isAbsolute as Sr,join as Qe,relative as Ke}from"node:path";var kr=/\/@fs|outside of Vite serving allow list|Denied ID|error TS(2742|2883)|points out of the filesystem root/,_r=/EROFS.*node_modules/;function Ze({runners:e}){return e.some(({runner:t,command:r})=>t==="Vitest"&&r.includes("--typecheck"))}function et({exitCode:e,output:t,report:r}){return e!==0&&[t,...(r?.suiteErrors??[]).map(({message:s})=>s)].some(s=>kr.test(s)||_r.test(s))}async function tt(e,t){let r=rt(e).filter(({target:n})=>Tr(n)&&t.some(o=>G(o,xr(n)))),s=new Map(r.map(({path:n,target:o})=>[o,n]));for(let{path:n,target:o}of r){let i=P(Ye(o)).findLast(a=>s.has(a));br(n),i===void 0?await $r(o,n,{recursive:!0,verbatimSymlinks:!0,mode:Rr.COPYFILE_FICLONE}):Er(Ke(Ye(n),Qe(s.get(i)??i,Ke(i,o))),n)}}function rt(e){return ve(e).flatMap(t=>{let r=Qe(e,t.name);return t.isSymbolicLink()?Sr(Xe(r))?[{path:r,target:Xe(r)}]:[]:t.isDirectory()&&t.name!==".git"?rt(r):[]})}function st(e,t){let r=t.map(({run:a})=>a),[s]=r;if(s!==void 0&&r.length===1)return s;let n=r.find(({step:a,timedOut:c})=>a!=="test"||c);if(n!==void 0)return n;let o=t.find(({run:a,counted:c})=>c&&nt(a)!==void 0)?.run;if(o!==void 0){let{exitCode:a,output:c}=o;return{command:o.command,step:"test",exitCode:a,timedOut:!1,output:c,reportProblem:nt(o)}}let i=r.flatMap(a=>a.unreached??[]);return{command:e,step:"test",exitCode:(r.find(({exitCode:a})=>a!==0)??{exitCode:0}).exitCode,timedOut:!1,output:r.map(({output:a})=>a).join(`
`),report:{tests:r.flatMap(({report:a})=>a?.tests??[]),suiteErrors:r.flatMap(a=>[...a.report?.suiteErrors??[],...Pr(a)])},...i.length>0&&{unreached:i}}}function nt({report:e,reportProblem:t="It wrote no report."}){return e===void 0?t:e.suiteErrors.length>0||e.tests.some(({status:s})=>s!=="skipped")?void 0:"It ran no test, and the other commands' tests cannot stand in for its own."}function Pr({command:e,exitCode:t,output:r,report:s}){if(s!==void 0&&s.suiteErrors.length>0)return[];let n=s?.tests.some(({status:i})=>i==="failed")??!1;return n===(t!==0)?[]:[{message:`\`${e}\` exited with ${t}, ${n?"though a test failed":"and reported no failed test"}.
${ke(r)}`}]}var $e=ce(Ce(),1);import{existsSync as be,lstatSync as Wn,readdirSync as Dn,realpathSync as Mt,rmSync as Gn}from"node:fs";import{dirname as Lt,join as K,posix as zt}from"node:path";import{realpathSync as Nr}from"node:fs";import{basename as Fr,posix as z,relative as at}from"node:path";import{stripVTControlCharacters as Ar}from"node:util";import{join as Or}from"node:path";function H(e,t){let r=new Map,s=n=>{let o=new Map;for(let[i,a]of(b(Or(e,n))??"").split(`
`).entries())for(let[,c=""]of a.matchAll(t))o.has(c)||o.set(c,i+1);return r.set(n,o),o};return(n,o)=>(r.get(n)??s(n)).get(o)}var ot=/^running (\d+) tests?$/m,wr=/^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured.*$/gm,jr=/test (\S.*?)(?: - (?:should panic|compile fail|compile))? \.\.\. (ignored\b)?/g,vr=/^([\p{L}\p{N}_:#]+|\S.* - .*\(line \d+\))$/u;function it(e){let t=[],r=e;for(let s=ot.exec(r);s!==null;s=ot.exec(r)){let n=Number(s[1]),o=r.slice(s.index),i=[...o.matchAll(wr)].find(p=>p.slice(1).reduce((u,d)=>u+Number(d),0)===n);if(i===void 0)return{cases:t,flaw:"ended before its tests had finished"};let a=Cr(o.slice(0,i.index),n);if(!["passed","failed","skipped"].every((p,u)=>a.filter(d=>d.status===p).length===Number(i[u+1])))return{cases:t,flaw:"printed results that do not add up to its totals"};for(let p of a)t.push(p);r=o.slice(i.index+i[0].length)}return{cases:t}}function Cr(e,t){let[r="",...s]=e.split(/^(?:failures|successes):$/m),n=/^failures:\n((?: {4}.*\n)+)\s*$(?![\s\S])/m.exec(e)?.[1]??"",o=new Set(n.split(`
`).map(p=>p.trim())),i=s.slice(0,-1).join("").split(/^---- (.+) stdout ----$/m),a=[...r.matchAll(jr)];return(a.length===t?a:a.filter(([,p=""])=>vr.test(p))).map(([,p="",u])=>o.has(p)?{title:p,status:"failed",message:i.includes(p)?i[i.indexOf(p)+1]?.trim():""}:{title:p,status:u?"skipped":"passed"})}var Ir=E({executable:m().nullable(),manifest_path:m(),target:E({name:m(),src_path:m()})}),ct=/^\{"reason":.*\n?/gm,Mr=/^(?= {5}Running .*\)$| {3}Doc-tests \S+$)/m,Lr=/^(.+?) - (.*?) ?\(line (\d+)\)$/;function pt(e,t){let r=Ar(e).replaceAll(`\r
`,`
`),s=(r.match(ct)??[]).flatMap(c=>zr(c,t)??[]),[n="",...o]=r.replace(ct,"").split(Mr),i={tests:[],suiteErrors:[]};/^error(\[\w+\])?: /m.test(n)&&o.length===0&&i.suiteErrors.push(Ur(n,t));let a=H(t.checkout,/\bfn\s+(?:r#)?([\p{L}\p{N}_]+)/gu);for(let c of o){let p=c.slice(0,c.indexOf(`
`)).trim(),u=s.find(({name:h,program:T})=>p.startsWith("Doc-tests")?p===`Doc-tests ${h}`:p.endsWith(`/${T})`)),{cases:d,flaw:f}=it(c);for(let h of d){let T=Wr(h,u,t)??Dr(h,u,a,t);h.message?.includes("Couldn't compile the test.")?i.suiteErrors.push({file:T.file,message:h.message}):i.tests.push(T)}let l=/^error: (doc)?test failed/m.test(c)&&!d.some(h=>h.status==="failed");if(f===void 0&&!l)continue;let y=`The test program ${f??"failed outside its tests"}.
${c.slice(-4e3)}`;i.suiteErrors.push({message:y,...u&&{file:u.entry}})}return i}function zr(e,{checkout:t}){try{let{executable:r,manifest_path:s,target:n}=Ir.parse(JSON.parse(e)),o=Nr(t),i=at(o,n.src_path);if(i.startsWith(".."))return;let a=z.dirname(at(o,s));return{name:n.name.replaceAll("-","_"),program:Fr(r??""),entry:i,packageDir:a}}catch{return}}function Ur(e,t){let r=e.slice(e.search(/^error/m)),s=ut(/^ *--> (.+):\d+:\d+$/m.exec(r)?.[1]??"",t.dir,t);return{message:r,...s&&{file:s}}}function ut(e,t,{checkout:r}){return P(t).map(s=>z.join(s,e)).find(s=>!s.startsWith("..")&&b(z.join(r,s))!==void 0)}function Wr({title:e,...t},r,s){let[,n,o,i]=Lr.exec(e)??[];if(n===void 0)return;let a=ut(n,r?.packageDir??s.dir,s)??n;return{name:o||z.basename(n),suite:["doc-tests"],file:a,line:Number(i),...t}}function Dr({title:e,...t},r,s,{checkout:n}){let o=e.replaceAll("r#","").split("::"),i=o.pop()??e;if(r===void 0)return{name:i,suite:o,...t};let a=o.flatMap((u,d)=>{let f=z.join(z.dirname(r.entry),...o.slice(0,d+1));return[`${f}.rs`,`${f}/mod.rs`]}),c=[r.entry,...a].reverse(),p=c.find(u=>s(u,i)!==void 0)??c.find(u=>b(z.join(n,u))!==void 0)??r.entry;return{name:i,suite:o,file:p,line:s(p,i),...t}}var k="forgegate_scratch";function ge(e){return`script-${e}.sh`}var U="report.json",J='"$forgegate_report"',W=`${J}/${U}`;function to(e,t,r){let s=`forgegate_report=$(mktemp -d "$${k}/report-${t}.XXXXXX")`;if(r===void 0)return`{ ${s} && ${e}; }`;let n=`mkdir -p "$(dirname ${r.text})" && cp ${W} ${r.text}`;return`{ ${s} && ${e}; forgegate_code=$?; ${n}; (exit $forgegate_code); }`}function v(e,t){return[g("sh"),R(`"$${k}/${e}"`),R(W),...t]}function j(e){return`report=$1; shift
${e}
`}var ne='{ "$@" 2>&1; echo $? >"$report.code"; } | tee "$report"',se='exit "$(cat "$report.code")"';var ft="cargo-test.sh",Gr=/^--(no-run|list|help)$/,Hr=/^(-q|-v+|--(quiet|verbose|no-fail-fast|no-?capture|show-output))$/,Jr="export CARGO_TERM_QUIET=false CARGO_TERM_VERBOSE=false; unset RUST_TEST_NOCAPTURE",dt={async instrument(e){let t=e[1]?.value.startsWith("+")?3:2;if($(e[0])!=="cargo"||e[t-1]?.value!=="test")return;let r=e.slice(t).filter(({value:a})=>!Hr.test(a));if(r.some(({value:a})=>Gr.test(a)))return;let s=Z(r,"--"),n=["--no-fail-fast","--message-format=json-render-diagnostics"].map(g),o=S(r.slice(0,s),["--message-format"]).rest,i=S(r.slice(s+1),["--format"]).rest;return{words:v(ft,[...e.slice(0,t),...n,...o,g("--"),...i])}},supportFiles:()=>({[ft]:j(`${Jr}
${ne} | grep -av '^{"reason":'
${se}`)}),read:pt};import{join as Vr,posix as V}from"node:path";var lt="go-test.sh",mt="go-test-json.sh",Br=/^--?(c|list(=.*)?|n)$/,qr=/^--?failfast(=true)?$/,oe="FORGEGATE_GO_TESTS",Xr=R(`\${${oe}:+"-run=^($${oe})\\$"}`),gt={async instrument(e){if($(e[0])!=="go"||e[1]?.value!=="test")return;let t=e.slice(2).filter(({value:i})=>!qr.test(i));if(t.some(({value:i})=>Br.test(i)))return;let{rest:r,values:s}=S(t,["-C"]),n=[...s.flatMap(i=>[g("-C"),i]),g("-json"),g("-count=1"),Xr],o=t.some(({value:i})=>i==="-json");return{words:v(o?mt:lt,[...e.slice(0,2),...n,...r])}},supportFiles:()=>({[lt]:j('exec "$@" >"$report"'),[mt]:j('"$@" >"$report"; code=$?; cat "$report"; exit $code')}),read(e,{checkout:t,dir:r}){let s=Fe(e),n=s.tests.some(({message:o=""})=>/^panic: /m.test(o));return{...Yr(s,t,r),stoppedEarly:n}}};function Yr({tests:e,suiteErrors:t},r,s){let n=D(r),o=Kr(n,r,s),i=H(r,/^func\s+([\p{L}\p{N}_]+)\s*\(/gu),a=c=>{let[p=""]=c.name.split("/"),u=o.get(c.suite[0]??"")?.find(d=>i(d,p)!==void 0);return u===void 0?c:{...c,file:u,line:i(u,p)}};return{tests:e.map(a),suiteErrors:t.map(c=>{let p=V.join(s,/^(\S+\.go):\d+:\d+: /m.exec(c.message)?.[1]??"");return n.includes(p)?{...c,file:p}:c})}}function Kr(e,t,r){let s=e.filter(o=>V.basename(o)==="go.mod").map(o=>({prefix:o.slice(0,-6),name:/^\s*module\s+"?([^\s"]+)/m.exec(b(Vr(t,o))??"")?.[1]??""})).sort((o,i)=>i.prefix.length-o.prefix.length),n=new Map;for(let o of e.filter(i=>i.endsWith("_test.go"))){let i=s.find(({prefix:p})=>o.startsWith(p));if(i===void 0)continue;let a=V.join(i.name,V.dirname(o.slice(i.prefix.length))),c=n.get(a)??[];n.set(a,V.join(i.prefix,"go.mod")===V.join(r,"go.mod")?[o,...c]:[...c,o])}return n}var Qr=new Set(["node","nodejs","tsx"]),Zr=new Set(`-r --require --import --loader --experimental-loader -C --conditions --env-file --env-file-if-exists --tsconfig
   --disable-warning --unhandled-rejections --title --experimental-config-file --test-reporter --test-timeout
   --test-reporter-destination --test-name-pattern --test-skip-pattern --test-concurrency --test-shard --test-isolation
   --experimental-test-isolation --test-global-setup --test-coverage-include --test-coverage-exclude
   --test-coverage-lines --test-coverage-branches --test-coverage-functions --max-old-space-size`.split(/\s+/));function he(e){if(!Qr.has($(e[0])))return;let t=1;for(let r=e[t];r?.value.startsWith("-");r=e[t])t+=Zr.has(r.value)?2:1;return Math.min(t,e.length)}function C(e,t){let r=he(e);if(r===void 0)return $(e[0]).split("@")[0]===t?1:void 0;let s=e.findIndex((a,c)=>c>=r&&(a.value.includes(t)||!/^[-$]/.test(a.value))),n=e[s]?.value??"",o=n.includes("node_modules/")&&$(e[s]).replace(/\.[cm]?js$/,"")===t,i=e[s]?.dynamic&&new RegExp(`[ /]${t}[)\`]?$`).test(n);return o||i?s+1:void 0}var en=["react-scripts","craco","react-app-rewired","tsdx","dts","kcd-scripts"],tn=/^--(clearCache|showConfig|listTests|version|help|init)$/,rn=/^--(watch|watchAll|watch-all|json|testLocationInResults)(=.*)?$/,ht={async instrument(e){let t=nn(e);if(t===void 0||e.slice(t).some(o=>tn.test(o.value)))return;let{rest:r,values:s}=S(e.slice(t),["--outputFile","--output-file"]),n=[g("--json"),g("--testLocationInResults"),R(`--outputFile=${W}`)];return{words:[...e.slice(0,t),...n,...r.filter(o=>!rn.test(o.value))],copyTo:s.at(-1)}},read:ee};function nn(e){let t=en.map(s=>C(e,s)).find(s=>s!==void 0);if(t===void 0)return C(e,"jest");let r=e.findIndex((s,n)=>n>=t&&!s.value.startsWith("-"));return e[r]?.value==="test"?r+1:void 0}import{lstatSync as an}from"node:fs";import{join as Rt}from"node:path";import{stripVTControlCharacters as cn}from"node:util";import{lstatSync as sn,readFileSync as on}from"node:fs";function yt(e){let[t,r]=e;return ye(t===255&&r===254||t!==0&&r===0?"utf-16le":t===254&&r===255||t===0&&r!==0?"utf-16be":"utf-8",e)}function ye(e,t){return new TextDecoder(e).decode(t)}function Y(e){let t=sn(e);if(!t.isFile())throw new O("It is not a regular file.","Have the runner write the report itself.");return Ae(t.size),yt(on(e))}var pn=/^(|.*\/)[^/]+\/(?:surefire|failsafe)-reports\/TEST-[^/]*\.xml$/,un=/\/(test-)?classes\//,Tt=/\.(java|kt|groovy|scala)$/,fn=/^\[ERROR\] .*(COMPILATION ERROR|Failed to execute goal|forked VM terminated|(error|timeout) in the fork|Error occurred in starting fork|The build could not read)/m;function xt(e,{checkout:t,reportPath:r}){let s=D(t),n=u=>an(u).mtimeMs,[o,i]=[n(`${r}.start`),n(`${r}.end`)],a=s.filter(u=>Tt.test(u)),c=H(t,/\b(?:void|fun|def)\s+([\p{L}\p{N}_$]+)\s*\(/gu),p={tests:[],suiteErrors:mn(e)};for(let u of s){let d=pn.exec(u)?.[1];if(d===void 0||un.test(u))continue;let f=n(Rt(t,u));if(f<=o||f>i)continue;let{tests:l,suiteErrors:y}=Ie(Me(Y(Rt(t,u)))),h=new Set(l.map(({suite:x})=>x[0])),T=new Map([...h].map(x=>[x,ln(x??"",d,a)]));p.suiteErrors.push(...y);for(let x of l){let B=T.get(x.suite[0]),Zt=B===void 0?{}:{file:B,line:c(B,x.name.replace(/[([{].*/s,""))};dn(x)?p.suiteErrors.push({message:x.message??`${x.suite[0]} failed.`,...B&&{file:B}}):p.tests.push({...x,...Zt})}}return p}function dn({name:e,suite:t,status:r,synthetic:s}){return r==="failed"&&(s===!0||e===""||e===t[0])}function ln(e,t,r){let s=`/${e.replace(/\$.*/,"").replaceAll(".","/")}`,n=r.filter(o=>o.startsWith(t)&&`/${o.replace(Tt,"")}`.endsWith(s));return n.find(o=>o.startsWith(`${t}src/test/`))??n[0]}function mn(e){let t=cn(e),r=t.search(fn);if(r===-1)return[];let s=t.slice(r),n=/^\[ERROR\] (\/.+\.java):\[\d+/m.exec(s)?.[1];return[{message:s,...n&&{file:n}}]}var gn="FORGEGATE_BROKEN_MVNW",Et="maven.sh",hn=/^(test|package|integration-test|verify|install|surefire:test)$/,yn=/^-D(skipTests|maven\.test\.skip)(=true)?$/,Rn=`case $1 in *mvnw) [ -z "$${gn}" ] || { shift; set -- mvn "$@"; };; esac`,bt={async instrument(e){let t=s=>e.some(({value:n})=>s.test(n));if(!/^mvnw?$/.test($(e[0]))||!t(hn)||t(yn))return;let r=["--batch-mode","--fail-at-end","-Dmaven.test.failure.ignore=true"].map(g);return{words:v(Et,[...e,...r])}},supportFiles:()=>({[Et]:j([Rn,': >"$report.start"',ne,': >"$report.end"',se].join(`
`))}),read:xt,ignoresFailures:!0};var Tn=E({tests:w(E({name:m(),suite:w(m()),status:Q(["passed","failed","skipped"]),file:m().optional(),line:A().optional(),message:m().optional()})),suiteErrors:w(E({message:m(),file:m().optional()})),unfinished:A()});function ie(e){let{tests:t,suiteErrors:r,unfinished:s}=xn(e);return s<=0?{tests:t,suiteErrors:r}:r.length>0||t.some(({status:o})=>o==="failed")?{tests:t,suiteErrors:r,stoppedEarly:!0}:{tests:t,suiteErrors:[{message:`The run ended before ${s} of its tests had finished.`}]}}function xn(e){try{return Tn.parse(JSON.parse(e))}catch(t){throw new O("It is incomplete.","Check that nothing ends the process early.",{cause:t})}}var $t=`const { writeFileSync } = require('fs');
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
`;var St="node_modules/mocha-reporter.cjs",En=/^(init|-V|-h|--(version|help|list-reporters|list-interfaces))$/,bn=/^--dry-?run/i,kt={async instrument(e){let t=C(e,"mocha")??C(e,"_mocha");if(t===void 0)return;let{rest:r}=S(e.slice(t),["--reporter","-R"]);if(En.test(r[0]?.value??"")||r.some(({value:o})=>bn.test(o)))return;let s=[g("--reporter"),R(`"$${k}/${St}"`),g("--reporter-options"),R(`forgegate=$(basename ${J})`)],n=r.filter(({value:o})=>o!=="--watch"&&o!=="-w");return{words:[...e.slice(0,t),...s,...n]}},supportFiles:()=>({[St]:$t}),read:ie};import{posix as Te}from"node:path";var $n=E({type:Q(["enqueue","start","pass","fail","stderr"]),name:m().default(""),nesting:A().int().min(0).default(0),file:m().optional(),line:A().optional(),column:A().optional(),namesFile:pe().default(!1),isSuite:pe().default(!1),skip:m().optional(),failureType:m().optional(),message:m().optional()}),Sn=4e3;function _t(e){let t=kn(e),r={tests:[],suiteErrors:[]},s=new Map,n=new Set,o=[];for(let i of t){let{type:a,name:c,nesting:p,file:u}=i;if(a==="stderr"&&s.set(u,`${s.get(u)??""}${i.message}`.slice(-Sn)),a==="start"&&(o=[...o.slice(0,p),{name:c,firstCase:r.tests.length}]),a!=="pass"&&a!=="fail")continue;let d=o[p]?.name===c?o[p]:void 0,f=r.tests.slice(d?.firstCase??r.tests.length),l=a==="fail"&&i.failureType!=="subtestsFailed"&&i.skip===void 0;if(o=o.slice(0,p),Pt(i)||d===void 0&&a==="fail"){l&&r.suiteErrors.push(Re(i,`${s.get(u)??""}
${i.message}`));continue}if(i.skip!==void 0)for(let h of f)h.status="skipped";if(i.isSuite&&(i.skip===void 0||f.length>0)){if(!l)continue;r.suiteErrors.push(Re(i,`${c}: ${i.message}`));for(let h of f)n.has(h)&&(h.synthetic=!0);continue}let y=_n(i,o,f);i.failureType==="cancelledByParent"&&n.add(y),r.tests.push(y)}return r.suiteErrors.push(...Pn(t)),r}function kn(e){try{return w($n).parse(JSON.parse(e))}catch(t){throw new O("Its events are incomplete.","Check that nothing ends the process early.",{cause:t})}}function Pt(e){return e.nesting===0&&e.namesFile&&e.line===1&&e.column===1}function _n(e,t,r){let s=e.type==="pass"&&r.length>0&&r.every(i=>i.status==="skipped"),n=e.type==="pass"?"passed":"failed",o=e.skip??e.message;return{name:e.name,suite:t.map(i=>i.name),status:e.skip!==void 0||s?"skipped":n,...e.file&&{file:e.file},...e.line?{line:e.line}:{},...o&&{message:o}}}function Re({file:e},t){return{message:t.trim(),...e&&{file:e}}}function Pn(e){let t=new Map,r=new Set;for(let n of e){if(Pt(n)){n.type==="fail"&&r.add(n.file);continue}let o=JSON.stringify([n.file,n.line,n.name]),i=t.get(o)??[];t.set(o,i),n.type==="enqueue"&&i.push(n),(n.type==="pass"||n.type==="fail")&&i.pop()}return[...new Map([...t.values()].flat().reverse().map(n=>[n.file,n])).values()].filter(n=>!r.has(n.file)).map(n=>Re(n,`The process ended before "${n.name}" had finished.`))}var Ot=`import { openSync, writeFileSync } from 'node:fs';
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
`;var wt="node_modules/reporter.mjs",On=/(\bfrom|\b(require|import)\s*\()\s*['"]node:test['"]/,wn=/\.[cm]?[jt]sx?$/,xe="--test-reporter-destination=stdout",jn=40,jt={async instrument(e,t){let r=he(e);if(r===void 0)return;let s=e.slice(1,r),o=s.some(p=>p.value==="--test")||Cn(e,r)?"certain":await Nn(e[r],t);if(o===void 0)return;let i=[...vn(`${t.surroundings} ${Ne(s)}`),R(`--test-reporter="file://$${k}/${wt}?"${J}`),R(`--test-reporter-destination=${J}/unused`)],a=s.filter(p=>p.value!=="--watch"),c=a.at(-1)?.value==="--"?a.length-1:a.length;return{words:[...e.slice(0,1),...a.slice(0,c),...i,...a.slice(c),...e.slice(r)],optional:o==="likely"}},supportFiles:()=>({[wt]:Ot}),read:_t};function vn(e){if(e.includes("--test-reporter-destination"))return[];if(e.includes("--test-reporter"))return[g(xe)];let t=["(*--test-reporter-destination*)",`(*--test-reporter*) echo ${xe}`,`(*) echo --test-reporter=spec ${xe}`];return[R(`$(case "\${NODE_OPTIONS-}" in ${t.join(";; ")};; esac)`)]}function Cn(e,t){return e[t]?.dynamic===!0&&e.some(r=>r.value==="--test")}async function Nn(e,{dir:t,files:r}){if(e===void 0||e.dynamic)return;let s=Te.join(t,e.value),n=[s,`${s}.js`,Te.join(s,"index.js")].find(c=>r.paths.includes(c));if(n===void 0)return;let o=async c=>On.test(await r.read(c)??"");if(await o(n))return"certain";if(!/test|spec/i.test(n))return;let i=Te.dirname(n),a=r.paths.filter(c=>wn.test(c)&&(i==="."?/test|spec/i.test(c):c.startsWith(`${i}/`)));for(let c of a.slice(0,jn))if(await o(c))return"likely"}var Ee="FORGEGATE_PYTEST_REPORT",vt=`import json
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
`;var Ct="forgegate_pytest",Nt="pytest/launch.sh",Fn=/^(python[\d.]*|pypy[\d.]*|coverage|uv|poetry|pdm|pipenv)$/,An=/^--(collect-only|co|version|help|fixtures|markers)$/,Ft={async instrument(e){let t=In(e);if(t===void 0||e.slice(t).some(({value:s})=>An.test(s)))return;let r=["-p",Ct,"--continue-on-collection-errors"].map(g);return{words:v(Nt,[...e.slice(0,t),...r,...e.slice(t)])}},supportFiles:()=>({[`pytest/${Ct}.py`]:vt,[Nt]:j(`${Ee}=$report PYTHONPATH=\${PYTHONPATH:+$PYTHONPATH:}\${0%/*} exec "$@"`)}),read:ie};function In(e){if(/^py\.?test(-3)?$/.test($(e[0])))return 1;if(!Fn.test($(e[0])))return;let t=e.findIndex(({value:r},s)=>{let n=e.slice(0,s).map(o=>o.value);return r==="pytest"&&(n.at(-1)==="-m"||n[1]==="run"&&n.at(-1)!=="--with")});return t===-1?void 0:t+1}import{join as Mn}from"node:path";var Ln=new Set(["bench","list","init","typecheck","--version","--help","--clearCache"]),zn=/^(-w|--(watch|no-watch|run|ui|includeTaskLocation)(=.*)?)$/,Un=3,It={async instrument(e,{number:t}){let r=C(e,"vitest");if(r===void 0||Ln.has(e[r]?.value??""))return;let s=["watch","dev"].includes(e[r]?.value??""),n=S(e.slice(s?r+1:r),["--outputFile.json"]),{rest:o,values:i}=S(n.rest,["--outputFile"]),a=S(o,["--reporter"]).values.map(y=>y.value),c=i.at(-1),p=a.includes("json"),u=a.filter(y=>y!=="json"&&/^[\w-]+$/.test(y)),d=[...c?u.map(y=>R(`--outputFile.${y}=${c.text}`)):[],...a.length===0?[g("--reporter=default")]:[],...p?[]:[g("--reporter=json")],g("--run"),R(`$(cat "$${k}/${At(t)}")`),R(`--outputFile.json=${W}`)],f=o.filter(y=>!zn.test(y.value)),l=Z(f,"--");return{words:[...e.slice(0,r),...f.slice(0,l),...d,...f.slice(l)],copyTo:n.values.at(-1)??(p?c:void 0)}},supportFiles({dir:e,number:t}){let r=P(e).map(n=>L(b(Mn(n,"node_modules/vitest/package.json")))).find(n=>n!==void 0),s=Number.parseInt(r?.version??"0",10);return{[At(t)]:s>=Un?"--includeTaskLocation":""}},read:ee};function At(e){return`vitest-flags-${e}`}var N={Jest:ht,Vitest:It,Mocha:kt,"node:test":jt,pytest:Ft,"go test":gt,"cargo test":dt,Maven:bt};async function Li(e,t){for(let r of Object.keys(N)){let s=await N[r].instrument(e,t);if(s!==void 0)return{...s,runner:r}}}function Ut(e,t){for(let r of Gt(e,t))Gn(K(t.dir,r),{force:!0})}async function Wt(e,t){let{readReport:r}=await import("./read-BGSR5ESZ.js"),{checkout:s}=t,n=Gt(e,s);if(n.length===0)return{reportProblem:`The command wrote no file that matches ${e}.`};let o=[];for(let i of n)try{let a=r(Y(K(s.dir,i)));o.push(de(a,t,Jn(i)))}catch(a){return{reportProblem:`${i} could not be read. ${F(a)}`}}return{report:Ht(o)}}function Dt(e,t,r){let s=be(t)?Dn(t):[],n=[],o=[];for(let[a,c]of e.entries()){let p=s.filter(u=>u.startsWith(`report-${a}.`));p.length===0&&o.push(c.command);for(let u of p){let d=K(t,u,U);if(!be(d)){if(c.optional)continue;return{reportProblem:`\`${c.command}\` was started but wrote no report.`}}try{let l=N[c.runner].read(Y(d),{checkout:r.checkout.dir,dir:c.dir,reportPath:d});l.stoppedEarly&&o.push(c.command),n.push(de(l,r))}catch(f){return{reportProblem:`The report of \`${c.command}\` could not be read. ${F(f)}`}}}}return n.length>0?{report:Ht(n),...o.length>0&&{unreached:o}}:{reportProblem:`The command ended without a report from ${e.map(a=>`\`${a.command}\``).join(" or ")}.`}}function Gt(e,t){let r=zt.normalize(e),{base:s,isGlob:n}=$e.default.scan(r),o=(0,$e.default)(r,{dot:!0}),i=n?D(K(t.dir,s)).map(c=>zt.join(s,c)).filter(c=>o(c)):[r],a=Mt(t.dir);return i.filter(c=>{let p=K(a,c);return be(Lt(p))&&G(a,Mt(Lt(p)))&&Hn(p)})}function Hn(e){return Wn(e,{throwIfNoEntry:!1})?.isDirectory()===!1}function Jn(e){return e.split("/").map((t,r,s)=>s.slice(0,r).join("/"))}function Ht(e){return{tests:e.flatMap(t=>t.tests),suiteErrors:e.flatMap(t=>t.suiteErrors)}}import{mkdirSync as Vn,mkdtempSync as Bn,realpathSync as Jt,rmSync as qn,writeFileSync as Se}from"node:fs";import{delimiter as Vt,dirname as Xn,join as _}from"node:path";var Yn={CI:"true",HUSKY:"0",pnpm_config_verify_deps_before_run:"false"};async function ae(e,{purpose:t,checkout:r,env:s,pathPrefix:n=[],...o},i){let a=Bn(_(r.root,`${t}-`));for(let[f,l]of e.scripts.entries())Se(_(a,ge(f)),Kn(l,a,r));for(let[f,l]of e.runners.entries()){let h=N[l.runner].supportFiles?.({dir:_(r.dir,l.dir),number:f})??{};for(let[T,x]of Object.entries(h))Vn(Xn(_(a,T)),{recursive:!0}),Se(_(a,T),x)}let c=_(r.dir,e.dir),p=P(e.dir).map(f=>_(r.dir,f,"node_modules",".bin")),u=Qn(e,r),d=e.scripts[e.entry]?.shell??"sh";i.onEvent({type:"command",purpose:t,command:e.display});try{let f=await i.runner.run({...o,script:`${I(d)} ${I(_(a,ge(e.entry)))}`,cwd:c,writable:r.root,env:{...Yn,INIT_CWD:c,...s},pathPrefix:[...p,...n],signal:i.signal});return{...f,output:Le({checkout:r,readable:o.readable})(f.output),scratch:a}}finally{u()}}function Kn(e,t,r){let s=[`${k}=${I(t)}`];if(e.package!==void 0){let n=_(r.dir,e.package.dir),o=_(n,"package.json"),{name:i="",version:a=""}=L(b(o))??{},c={npm_package_name:i,npm_package_version:a,npm_package_json:o,...e.package.env},p=P(e.package.dir).map(u=>_(r.dir,u,"node_modules",".bin"));s.push(`cd ${I(n)} || exit`,`export PATH=${I(p.join(Vt))}"${Vt}$PATH"`,...Object.entries(c).map(([u,d])=>`export ${u}=${I(d)}`))}return`${s.join("; ")}; ${e.text}
`}function Qn({pinnedScripts:e={}},t){let r=new Map,s=(n,o)=>{b(n)===void 0||!G(Jt(t.dir),Jt(n))||(qn(n),Se(n,o,{flag:"wx"}))};for(let[n,o]of Object.entries(e)){let i=_(t.dir,n,"package.json"),a=b(i),c=L(a)?.scripts;a===void 0||c===void 0||JSON.stringify(Object.fromEntries(c))!==JSON.stringify(o)&&(r.set(i,a),s(i,`${JSON.stringify({...JSON.parse(a.trimStart()),scripts:o},null,2)}
`))}return()=>{for(let[n,o]of r)s(n,o)}}var Bt=/Cannot find (module|package)|Could not (find|locate|resolve)|Failed to (resolve|load)|ENOENT/i;async function Yt(e,t,r,s){if(r.failure!==void 0)return r.failure;for(let o of e.notices)s.onEvent({type:"notice",text:o});let n=[];for(let o of e.parts){let i={purpose:"setup",checkout:t,readable:r.readable,...r.toolkits?.[o.root],timeoutMs:e.timeoutMs},a=await Zn(o,i,s);if(n.push({run:a,counted:o.report!==void 0||o.test.runners.length>0}),a.step!=="test"||a.timedOut)break}return st(e.display,n)}async function Zn(e,t,r){if(t.readable.length===0||!Ze(e.test)){let n=await qt(e,t,r);if(!Qt(n,t))return n}return r.onEvent({type:"notice",text:"A tool cannot work with linked packages, so the reused install is copied into it."}),await tt(t.checkout.dir,t.readable),qt(e,{...t,readable:[]},r)}async function qt(e,t,r){if(e.setup!==void 0){let i=await ae(e.setup,t,r);if(i.exitCode!==0)return Kt("setup",e.setup,i)}let s=await Xt(e,t,r);if(e.build===void 0||!es(s)||Qt(s,t))return s;r.onEvent({type:"notice",text:"The tests could not find a file, so the build script runs once. Set test.setup to choose this step."});let o=await ae(e.build,t,r);return o.exitCode===0?Xt(e,t,r):{...s,output:`${s.output}
The build (${e.build.display}) failed too:
${o.output}`}}async function Xt(e,t,r){let{checkout:s}=t;e.report!==void 0&&Ut(e.report,s);let n=await ae(e.test,{...t,purpose:"test"},r),o=e.report===void 0?Dt(e.test.runners,n.scratch,t):await Wt(e.report,t),c=e.test.runners.some(({runner:p})=>N[p].ignoresFailures)&&o.report?.tests.some(({status:p})=>p==="failed")&&n.exitCode===0?1:n.exitCode;return{...Kt("test",e.test,{...n,exitCode:c}),...o}}function Kt(e,t,{exitCode:r,timedOut:s,output:n}){return{command:t.display,step:e,exitCode:r,timedOut:s,output:n}}function Qt(e,{readable:t}){return t.length>0&&et(e)}function es({report:e,output:t,exitCode:r,timedOut:s}){return s?!1:e===void 0?r!==0&&Bt.test(t):e.tests.length===0&&e.suiteErrors.length===0?!0:[...e.suiteErrors,...e.tests.filter(o=>o.status==="failed")].some(({message:o=""})=>Bt.test(o))}var ts=6e4;async function ga(e,{checkout:t,install:r},{goTests:s=[],timeoutMs:n=e.timeoutMs},o){let i=s.join("|"),a={[oe]:i.length>ts?"":i},c={...o,onEvent:()=>{}},p=[];for(let f of e.parts){let l=r.toolkits?.[f.root]??{env:{},pathPrefix:[]},y={[f.root]:{...l,env:{...l.env,...a}}},h={...e,parts:[{...f,test:f.partial}],timeoutMs:n},T=await Yt(h,t,{...r,toolkits:y},c);if(T.timedOut||T.step!=="test")return T;p.push(T)}let u=p.flatMap(({report:f})=>f??[]),d=p.filter(({report:f},l)=>!f&&e.parts[l]?.test.runners.length!==0);return{command:e.display,step:"test",exitCode:0,timedOut:!1,output:p.map(({output:f})=>f).join(`
`),...u.length>0&&{report:{tests:u.flatMap(({tests:f})=>f),suiteErrors:[...u.flatMap(({suiteErrors:f})=>f),...d.map(({reportProblem:f="",output:l})=>({message:`${f}
${l.slice(-2e3)}`}))]}}}}export{is as a,as as b,ls as c,ms as d,gs as e,L as f,Rs as g,Ts as h,Ve as i,Ss as j,ks as k,_s as l,P as m,k as n,ge as o,to as p,Y as q,gn as r,N as s,Li as t,G as u,js as v,ae as w,Ut as x,Gt as y,Jn as z,Yt as A,ga as B};
