import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as S,b as L,c as R,d as N}from"./chunk-XQKV42Z2.js";import{a as b,b as j,c as C,d as P,e as U}from"./chunk-BKN3HCPR.js";import{a as x}from"./chunk-UOM62ICG.js";import{a}from"./chunk-SYY5HKFB.js";import{a as T}from"./chunk-SVONMCYH.js";import{b as y,d as w,e as E}from"./chunk-AMCOZQOZ.js";function B(e,{all:t,more:s},r){if(e.length===0)return t?`No run is recorded on this machine.
`:`No run is recorded here. --all lists every repository's.
`;let p=["Run","State","Stage","Cost","Last seen (UTC)",t?"Repository":""],c=e.map(({name:m,state:g,awaits:n,stage:i="",costs:f,updatedAt:$,place:h})=>[a(m),n===void 0?g:`${g} (${n})`,i,P(f),d($),t?a(h):""]),[l="",...u]=b([p,...c],[3]),o=s?[`These are the latest ${e.length}. \`forgegate runs show RUN\` also finds older ones.`]:[];return`${[r("bold",l),...u,...o].join(`
`)}
`}function _(e,{stages:t,decisions:s},r){let p=[["State:",v(e)],...e.awaits===void 0?[]:[["Waits for:",L(e.awaits,e.until)]],["Branch:",e.branch],["Pipeline:",e.pipeline],["Repository:",e.place],["Id:",e.id],["Started:",`${d(e.startedAt)} UTC`],["Last seen:",`${d(e.updatedAt)} UTC`],["Used:",`${y(e.steps,"step")} in ${C(e.minutes*6e4)}`]],c=t.map(({at:n,stage:i,result:f,commit:$,subject:h})=>[d(n),i,f,w($),h]),{unsettled:l}=e,u=`That includes the most that ${y(l.steps,"unanswered call")} can cost: ${j(l)}.`,o=(n,i)=>i.length===0?[]:["",r("bold",n),...i.map(f=>`  ${f}`.trimEnd())],m=n=>b(n.map(i=>i.map(a)));return`${[r("bold",`${a(e.name)}: ${E(a(e.title),200)}`),...m(p),...o("Reason",e.reason?T(e.reason).trimEnd().split(`
`):[]),...o("Stages",m(c)),...o("Decisions",m(s.map(n=>[d(n.at),R(n)]))),...o("Cost",[...U(e.costs).trimEnd().split(`
`),...l.steps>0?[u]:[]])].join(`
`)}
`}function q(e,t){let s=e.map(({at:r,event:p})=>{let c=T(V(p)).trimEnd();return`  ${t("dim",d(r))}  ${c.replaceAll(`
`,`
${" ".repeat(23)}`)}
`});return`
${t("bold","Events")}
${s.join("")}`}function V(e){return e.type==="decided"?R(e):e.type==="run-ended"?N(e):e.type==="model-step"&&e.player.scripted?"  a scripted reply":S(e,x)||e.type}function v({state:e,stage:t}){let s=t===void 0||e==="ready"?e:`${e}, at ${t}`;return e==="interrupted"?`${s}. No process works on it; start it again to resume.`:s}function d(e){return e.slice(0,19).replace("T"," ")}export{B as a,_ as b,q as c};
