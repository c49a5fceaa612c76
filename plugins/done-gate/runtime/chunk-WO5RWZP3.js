import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function t(){let e=Promise.resolve();return r=>{let n=e.then(r);return e=n.catch(()=>{}),n}}export{t as a};
