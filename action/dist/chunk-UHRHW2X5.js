import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as o,b as i}from"./chunk-XNCOMHVF.js";async function u(s,t,n){let e=`refs/heads/${n}`,r=await s.tryGit(["ls-remote","--heads",...o(t.url,"upload-pack"),"--",t.url,e],{env:await i(t)});return r.exitCode!==0?void 0:r.stdout.toString().split(`
`).find(p=>p.endsWith(`	${e}`))?.split("	")[0]??""}export{u as a};
