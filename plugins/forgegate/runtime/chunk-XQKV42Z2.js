import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{b as d,c as l}from"./chunk-BKN3HCPR.js";import{a as t}from"./chunk-SYY5HKFB.js";import{a as u}from"./chunk-SVONMCYH.js";import{d as c,e as i}from"./chunk-AMCOZQOZ.js";function h(r,e){let s=o=>`${e("dim",`  ${o}`)}
`;switch(r.type){case"command":return s(`$ ${t(r.command)}`);case"notice":return s(t(r.text));case"tool-call":return s(`${i(t(`${r.tool} ${r.detail}`),110)}${r.ok?"":" (failed)"}`);case"run-started":return`${r.resumed?"Resuming":"Starting"} ${t(r.branch)}
`;case"stage-started":return`${e("bold",r.stage)}${r.role===void 0||r.role===r.stage?"":` (${r.role})`}
`;case"stage-rejected":return`  ${e("yellow","Turned down:")}
${u(r.reason).replace(/^/gm,"    ")}
`;case"stage-sealed":{let o=r.usage.inputTokens>0?e("dim",` (${d(r.usage)})`):"",n=r.result==="red"||r.result==="fail"?"red":"green";return`  ${c(r.commit)} ${e(n,t(r.subject))}${o}
`}case"model-step":{let{player:o,usage:n,ms:a}=r;return o.scripted?"":s(`${i(t(o.model),60)}: ${d(n)}, ${l(a)}`)}case"decided":return r.decision==="start"?"":`${e("yellow",m(r))}
`;case"tested":return s(`${r.passed} passed, ${r.failed} failed, ${r.skipped} skipped`);case"judged":case"run-ended":return""}}var $={spec:"approval of the spec",publish:"approval to publish",model:"the model's rate limit to end",work:"work by hand"};function p(r,e){return`${$[r]}${e===void 0?"":`, until ${t(e)}`}`}function m(r){let{decision:e,about:s,until:o}=r,n=e==="wait"&&s!==void 0?`Waiting for ${p(s,o)}`:`${e}${s===void 0?"":` ${s}`}, by ${i(t(r.by),60)}`,a=i(t(r.reason),200);return a===""?n:`${n}: ${a}`}function w({outcome:r,awaits:e}){return e==="work"?"Waiting for work by hand":`Ended as ${r}`}export{h as a,p as b,m as c,w as d};
