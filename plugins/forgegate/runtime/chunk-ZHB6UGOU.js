import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function i(n){let t=new Set;return e=>{if(e.type==="notice"){if(t.has(e.text))return;t.add(e.text)}n(e)}}export{i as a};
