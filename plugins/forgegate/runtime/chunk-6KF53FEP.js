import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function p(n){return{...n,detail:e=>n.detail(n.input.parse(e)),run:async e=>n.run(n.input.parse(e))}}export{p as a};
