import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as e,b as r,c as s,e as t}from"./chunk-F7DYYCID.js";var u=`${s}
exec /bin/sh -c "$1" sh 2>&1`;function p(o=process.env){let i=e(o);return{sandboxed:!1,run:n=>t({file:"/bin/sh",args:["-c",u,"sh",n.script],cwd:n.cwd,env:r(n,i),lifeline:!0,timeoutMs:n.timeoutMs,signal:n.signal})}}export{p as a};
