import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as y,b}from"./chunk-SXPUWK3V.js";import{a as H}from"./chunk-KYZVRL7L.js";import{a as m}from"./chunk-SYY5HKFB.js";import"./chunk-M3JP7B7X.js";import"./chunk-MWCIJJW3.js";import"./chunk-D75D3AZ3.js";import{a as i,e as T,i as w}from"./chunk-DQIMXWO3.js";import"./chunk-SVONMCYH.js";import"./chunk-PDGRNHCT.js";import{a as S}from"./chunk-LJLW4EQ3.js";import"./chunk-JPR4UR46.js";import"./chunk-ZTSM6VJQ.js";import"./chunk-AMCOZQOZ.js";import"./chunk-PXSORYBL.js";import"./chunk-PDVEQSW7.js";import"./chunk-SH3OQA3N.js";import"./chunk-7PVUA4P5.js";import"./chunk-KRKJT2ZT.js";import{a as l}from"./chunk-VSNDRR4G.js";import"./chunk-PQ7M7EY4.js";import{existsSync as k,mkdirSync as x,readdirSync as A,writeFileSync as v}from"node:fs";import{join as s}from"node:path";var L=`<!--
One sentence for each behaviour that a test can observe. Open with WHEN, WHILE, IF, WHERE or THE.

- AC-1: WHEN a session is past its expiry THE SYSTEM SHALL reject it.
- AC-2: WHEN a session is live THE SYSTEM SHALL CONTINUE TO accept it.
-->`,O=`<!--
Each task names the criteria that it serves, and each criterion needs a task.

- [ ] T-1: Compare expiry in milliseconds (AC-1, AC-2)
-->`;async function M(C,p,r){let o=m(C);if(o==="")throw new l("The title is empty.","Say in a few words what the change is.");let h=await S.open(r.cwd);await h.close();let e=h.workTree,u={title:o,body:"",issue:p.issue,requestedBy:""},[N,d]=[b(u,[],[]),y(u)],a=(k(s(e,i))?A(s(e,i)):[]).find(t=>w(t)===d)??N,$={"spec.md":`# ${o.replace(/[\\<]/g,"\\$&")}

${L}
`,"tasks.md":`# Tasks

${O}
`};x(s(e,i,a),{recursive:!0});let f=Object.entries($).map(([t,c])=>{let n=T(a,t),g=!k(s(e,n));return g&&v(s(e,n),c,{flag:"wx"}),{path:n,isNew:g}}),E=`AC-${d}.1`;if(p.json)H(r,{version:1,name:a,tag:E,files:f});else{let t=[...f.map(({path:c,isNew:n})=>`${n?"Wrote":"Kept"} ${m(c)}.`),`Write the criteria and tasks, and put a tag such as ${E} in the title of each criterion's test.`,"Then prove it: forgegate check --gate done --gate trace --strict"];r.out(`${t.join(`
`)}
`)}return 0}export{M as specInitCommand};
